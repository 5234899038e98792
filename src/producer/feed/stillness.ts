// How long a capture's files must have been still before it is taken.
import { groupByImage, isEnviHeader } from '../../imaging/naming.ts';
import { filesOf } from '../../shared/storage/captures.ts';
import { endingOf } from './ending.ts';
import { lastChangeOf, type SeenCapture, type SeenFile } from './seen.ts';

export interface StillnessOptions {
  settleMs: number;
  /** For a capture that looks unfinished, yet would give a result if it were taken. */
  patienceMs: number;
  /** The bands in a stack. */
  stack?: number;
}

// Time for a writer to rename a file that it has just closed.
const sealedMs = 50;

async function waitForFile(file: SeenFile, { settleMs, patienceMs }: StillnessOptions): Promise<number> {
  if (file.isTaken || (file.arrival === 'renamed' && file.size > 0)) return 0;
  const ending = await endingOf(file);
  if (ending === 'blank') return patienceMs;
  if (file.arrival === 'closed' && file.size > 0) return 0;
  return ending === 'sealed' ? Math.min(sealedMs, settleMs) : settleMs;
}

function waitForMissingParts(capture: SeenCapture, { settleMs, patienceMs, stack }: StillnessOptions): number {
  const { files } = capture;
  const lacksData = groupByImage(filesOf(capture)).some((image) => isEnviHeader(image[0].name) && image.length === 1);
  if (lacksData || (stack && groupByImage(files).length !== stack)) return settleMs;
  // The same names are being written again, and some still hold the last capture.
  const isMixed = files.some((file) => file.isTaken) && files.some((file) => !file.isTaken);
  if (!isMixed) return 0;
  return stack ? patienceMs : settleMs;
}

/** When the capture counts as whole, if nothing changes until then. */
export async function wholeAt(capture: SeenCapture, options: StillnessOptions): Promise<number> {
  const byFile = filesOf(capture).map(async (file) => file.changedAt + (await waitForFile(file, options)));
  return Math.max(...(await Promise.all(byFile)), lastChangeOf(capture) + waitForMissingParts(capture, options));
}
