// What `teach` prints.
import { heldOutErrors } from '../../grading/evaluation.ts';
import type { Model } from '../../pipeline/model.ts';
import { programName } from '../../runs/reports/commands.ts';
import { counted, grouped, percent, printable, quoted } from '../../shared/service/words.ts';
import { aurocLine, rateLine, section, some } from './evaluation.ts';

const namedAtMost = 20;

function heldOutLines({ heldOut, counts }: Model['examples']): string[] {
  if (!heldOut) return [];
  const { falseRejects, caught, auroc } = heldOutErrors(heldOut);
  const unscored = (counts.sound ?? 0) - heldOut.sound.length;
  return section('Each example, judged by a fit that left it out:', [
    ...rateLine('False rejects', falseRejects, 'sound example'),
    ...rateLine('Faults caught', caught, 'faulty example'),
    ...aurocLine(auroc),
    ...(unscored > 0
      ? [`  This leaves out ${counted(unscored, 'sound example')}, such as copies and those set aside.`]
      : []),
    ...(caught ? [] : ['  Nothing shows yet what it misses. For that, add faulty examples.']),
  ]);
}

/** `sheet` is the address of the contact sheet. */
export function describeTeaching({ examples, verdict, classes }: Model, address: string, sheet?: string): string {
  const { counts, soundObjects, falseRejects, unlike } = examples;
  const kinds = Object.entries(counts).flatMap(([kind, count]) => (count > 0 ? [`${grouped(count)} ${kind}`] : []));
  const summary = [
    `Taught on ${kinds.join(', ')}`,
    verdict &&
      `Verdict: from ${counted(soundObjects, 'sound object')}, set to reject about ${percent(falseRejects)} of sound ones`,
    verdict &&
      !verdict.scene.belt &&
      'There are no empty frames or marks of the belt, so each whole frame counts as one object.',
    classes && `Classes: ${classes.classes.join(', ')}`,
  ];
  const lines = [
    ...summary.flatMap((line) => line || []),
    ...heldOutLines(examples),
    ...section(
      `Check ${counted(unlike.length, 'example')}:`,
      some(
        unlike.map(({ name, reason }) => `${name}: ${reason}`),
        namedAtMost,
      ),
    ),
    '',
    `Model:   ${address}`,
    ...(sheet ? [`Objects: ${sheet} shows what it took for goods`] : []),
    `Check it on other examples: ${programName} evaluate OTHERS --model ${quoted(address)} --out results`,
  ];
  return lines.map(printable).join('\n');
}
