// How long a capture's files must have been still before it is taken.
import { extname } from 'node:path';
import { groupByImage, isEnviHeader } from '../../imaging/naming.ts';
import { nameOf } from '../../shared/address.ts';
import { endingOf } from './ending.ts';
import type { SeenFile } from './seen.ts';

export interface SeenCapture {
  files: [SeenFile, ...SeenFile[]];
  white?: SeenFile[];
  dark?: SeenFile[];
}

export interface StillnessOptions {
  settleMs: number;
  /** For a capture that looks unfinished, yet would give a result if it were taken. */
  patienceMs: number;
  /** The bands in a stack. */
  stack?: number;
  ignoreReferences?: boolean;
}

const shades = ['white', 'dark'] as const;
type Shade = (typeof shades)[number];
// Time for a writer to rename a file that it has just closed.
const sealedMs = 50;
// Nothing tells yet whether this camera writes references after its cubes.
const firstCubeMs = 2000;

export const filesOf = ({ files, white = [], dark = [] }: SeenCapture) => [...files, ...white, ...dark];
/** A reference for the whole folder is nobody's own: a new one does not make the earlier frames new. */
const isOwn = ({ folder, name }: SeenFile) => folder.familyOf(name) !== '';
export const ownFilesOf = (capture: SeenCapture) => filesOf(capture).filter(isOwn);

export const lastChangeOf = (capture: SeenCapture) => Math.max(...filesOf(capture).map((file) => file.changedAt));

export class Stillness {
  readonly #options: StillnessOptions;
  /** By extension, the references that the last capture had. The next is expected to bring them too. */
  readonly #habits = new Map<string, Shade[]>();

  constructor(options: StillnessOptions) {
    this.#options = options;
  }

  learnFrom(capture: SeenCapture): void {
    const [{ name }] = capture.files;
    // A hyperspectral camera gives each capture a folder. Elsewhere a folder's reference says nothing of other folders.
    const counts = (reference: SeenFile) => isEnviHeader(name) || isOwn(reference);
    this.#habits.set(
      extname(name),
      shades.filter((shade) => capture[shade]?.some(counts)),
    );
  }

  /** When the capture counts as whole, if nothing changes until then. */
  async dueAt(capture: SeenCapture): Promise<number> {
    const byFile = await Promise.all(
      filesOf(capture).map(async (file) => file.changedAt + (await this.#forFile(file))),
    );
    const forMore = Math.max(this.#forMissingParts(capture), this.#forReferences(capture));
    return Math.max(lastChangeOf(capture) + forMore, ...byFile);
  }

  async #forFile(file: SeenFile): Promise<number> {
    const { settleMs, patienceMs } = this.#options;
    if (file.isTaken || (file.arrival === 'renamed' && file.size > 0)) return 0;
    const ending = await endingOf(file);
    if (ending === 'blank') return patienceMs;
    if (file.arrival === 'closed' && file.size > 0) return 0;
    return ending === 'sealed' ? Math.min(sealedMs, settleMs) : settleMs;
  }

  #forMissingParts(capture: SeenCapture): number {
    const { settleMs, patienceMs, stack } = this.#options;
    const { files } = capture;
    const lacksData = groupByImage(filesOf(capture)).some((image) => isEnviHeader(image[0].name) && image.length === 1);
    if (lacksData || (stack && groupByImage(files).length !== stack)) return settleMs;
    // The same names are being written again, and some still hold the last capture.
    const isMixed = files.some((file) => file.isTaken) && files.some((file) => !file.isTaken);
    if (!isMixed) return 0;
    return stack ? patienceMs : settleMs;
  }

  #forReferences(capture: SeenCapture): number {
    const { settleMs, patienceMs, ignoreReferences } = this.#options;
    if (ignoreReferences) return 0;
    const [{ name, folder }] = capture.files;
    const lacks = (shade: Shade) => !capture[shade];
    const habit = this.#habits.get(extname(name));
    if (habit) return habit.some(lacks) ? patienceMs : 0;
    if (!shades.some(lacks)) return 0;
    const isSpecim = isEnviHeader(name) && nameOf(folder.address) === 'capture';
    if (isSpecim || ownFilesOf(capture).length > capture.files.length) return patienceMs;
    return isEnviHeader(name) ? Math.min(firstCubeMs, settleMs) : 0;
  }
}
