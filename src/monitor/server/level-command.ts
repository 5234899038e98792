// The command that gives one level of a frame's hierarchy.
import type { Run } from '../../runs/record/run-file.ts';
import { programName } from '../../runs/reports/commands.ts';
import { recipeFlags } from '../../runs/reports/recipe-flags.ts';
import { type Frame, isStack } from '../../shared/contracts/frame.ts';
import { quoted } from '../../shared/service/words.ts';
import { pathWithin } from '../../shared/storage/address.ts';
import { filesOf, frameOfStack } from '../../shared/storage/captures.ts';

// A store of its own keeps a trial out of the line's runs.
const trialStore = 'segline-trials';
// A model cuts regions further than the hierarchy does, and further outputs change no label.
const notForLevels = ['regions', 'outputs', 'model', 'grades', 'scoreLimit', 'mmPerPixel', 'track', 'strips'];

// Within `@(…)`, picomatch does not honour a backslash before each of these, but it does brackets.
const escapedForGlob = (text: string) => text.replace(/[*?[{}()!+@|,"]/g, '[$&]').replaceAll('\\', '?');

/** The stack's folder, or a glob of its very files where the folder holds other images too. */
async function stackInput(frame: Frame): Promise<string> {
  const namesOf = (stack?: Frame) =>
    (stack ? filesOf(stack) : []).flatMap(({ address }) => pathWithin(frame.input, address) ?? []);
  const names = namesOf(frame);
  if (names.join('/') === namesOf(await frameOfStack(frame).catch(() => undefined)).join('/')) return frame.input;
  return `${escapedForGlob(frame.input)}/@(${names.map(escapedForGlob).join('|')})`;
}

/** The count of regions goes at its end. */
export async function levelCommand(run: Run, frame: Frame): Promise<string> {
  const input = isStack(frame) ? [await stackInput(frame), '--stack'] : [frame.input];
  const words = ['run', ...input, '--out', trialStore, ...recipeFlags(run, notForLevels), '--regions'];
  return [programName, ...words.map(quoted)].join(' ');
}
