import type { Model } from '../../pipeline/model.ts';
import { programName } from '../../runs/reports/commands.ts';
import { counted, grouped, percent, printable, quoted } from '../../shared/service/words.ts';

export function describeTeaching({ examples, verdict, classes }: Model, address: string): string {
  const { counts, soundObjects, falseRejects, unlike } = examples;
  const kinds = Object.entries(counts).flatMap(([kind, count]) => (count > 0 ? [`${grouped(count)} ${kind}`] : []));
  const lines = [
    `Taught on ${kinds.join(', ')}`,
    verdict &&
      `Verdict: from ${counted(soundObjects, 'sound object')}, set to reject about ${percent(falseRejects)} of sound ones`,
    verdict && !counts.empty && 'There are no empty frames, so each whole frame counts as one object.',
    classes && `Classes: ${classes.classes.join(', ')}`,
    unlike.length > 0 && 'These examples look unlike the rest. Check that they are in the right folder:',
    ...unlike.map(({ name, reason }) => `  ${name}: ${reason}`),
    `Model:   ${address}`,
    `Check it on other examples: ${programName} evaluate OTHERS --model ${quoted(address)} --out results`,
  ];
  return lines.flatMap((line) => (line ? [printable(line)] : [])).join('\n');
}
