// When a capture counts as whole. docs/line.md states these rules as a table.
import { groupByImage, isEnviHeader, originsOf } from '../../imaging/naming.ts';
import { endingOf } from '../../pipeline/ending.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { nameOf } from '../../shared/storage/address.ts';
import { filesOf } from '../../shared/storage/captures.ts';
import { inputSet } from '../../shared/storage/file-sets.ts';
import type { FeedState } from './files.ts';
import { addressOf, asInput, formatOf, isLeftBehind, type SeenCapture, type SeenFile, servesFolder } from './seen.ts';

export interface WholenessOptions {
  settleMs: number;
  patienceMs: number;
  acceptPartial: boolean;
  stackSize?: number;
}

/** For how long after its last change a capture waits, and why it fails if it is still the same then. */
interface Wait {
  ms: number;
  fault?: Frame['fault'];
}

// Time for a writer to rename a file that it has just closed.
const closedMs = 50;

const isUntaken = ({ state }: SeenFile) => state !== 'taken';

/** For what may be a Specim camera's preview: the paths of the cubes that it would have been made from. */
export const originsOfFile = ({ folder, name }: SeenFile) =>
  originsOf(nameOf(folder.address), name, (other) => folder.files.has(other));

export function wrongStackSize(input: string, files: string[], size?: number): Frame['fault'] {
  const found = groupByImage(files.map((name) => ({ name }))).length;
  if (!size || found === size) return undefined;
  const message = `${input} holds ${found} image files, but --stack-size says ${size}. It counts files, not bands.`;
  return { code: found < size ? 'truncated' : 'mismatch', message };
}

export class Wholeness {
  /** Those for which a capture's own references are applied. */
  readonly shades: ('white' | 'dark')[];
  readonly #options: WholenessOptions;
  readonly #most: FeedState['most'];
  readonly #onLearnt: () => void;
  /** When a capture last had more pages than any before it. */
  #mostPagesAt = Number.NEGATIVE_INFINITY;

  constructor(options: WholenessOptions, recipe: Recipe, most: FeedState['most'], onLearnt: () => void) {
    const isUsed = (shade: 'white' | 'dark') => !recipe.ignoreReferences && !recipe.attachments[shade];
    this.shades = (['white', 'dark'] as const).filter(isUsed);
    this.#options = options;
    this.#most = most;
    this.#onLearnt = onLearnt;
  }

  /** The files of which a new version makes the capture a new frame. */
  ownFilesOf = (capture: SeenCapture) => [
    ...capture.files,
    ...this.shades.flatMap((shade) => capture[shade] ?? []).filter((file) => !servesFolder(file)),
  ];

  /** The longest wait of any rule that fits, and the fault of the first. */
  async judge(capture: SeenCapture): Promise<Wait> {
    const [main] = capture.files;
    const isNew = (image: SeenFile[]) => capture.files.includes(image[0] as SeenFile) || image.some(isUntaken);
    const images = await Promise.all(groupByImage(filesOf(capture)).filter(isNew).map(this.#judgeImage));
    const pages = images[0]?.pages ?? 0;
    if (pages > (this.#mostOf(main).pages ?? 0)) {
      [this.#mostOf(main).pages, this.#mostPagesAt] = [pages, performance.now()];
      this.#onLearnt();
    }
    const waits: Wait[] = [...images, this.#judgeParts(capture, pages), { ms: this.#waitForMore(capture, pages) }];
    return { ms: Math.max(...waits.map(({ ms }) => ms)), fault: waits.find(({ fault }) => fault)?.fault };
  }

  /** From a whole capture. Later ones of its format must have the same. */
  learnReferences(capture: SeenCapture): void {
    const most = this.#mostOf(capture.files[0]);
    const references = this.shades.filter((shade) => capture[shade] ?? most.references?.includes(shade));
    if (references.length === most.references?.length) return;
    most.references = references;
    this.#onLearnt();
  }

  #mostOf = (main: SeenFile) => (this.#most[formatOf(main)] ??= {});

  /** For a capture that would give a result, and a wrong one. */
  #unfinished(finding: string): Wait {
    const message = `${finding}. It is done if the rest comes. To segment such captures as they are, give --accept-partial.`;
    const { patienceMs, acceptPartial } = this.#options;
    return { ms: patienceMs, fault: acceptPartial ? undefined : { code: 'truncated', message } };
  }

  readonly #judgeImage = async (image: SeenFile[]): Promise<Wait & { pages?: number }> => {
    const { settleMs } = this.#options;
    const data = image.reduce((a, b) => (b.size > a.size ? b : a));
    const { length, endsInZeros, tail, pages } = await endingOf(inputSet(image.map(asInput)));
    const { origin, holes, earlierTail = origin === 'overwritten' ? tail : undefined } = data;
    data.tail = tail ?? data.tail;
    if (endsInZeros && (holes === 'some' || (origin === 'presized' && holes === 'none'))) {
      return { ...this.#unfinished(`${addressOf(data)} got its size before its data, and ends in zeros`), pages };
    }
    if (length === 'short') return { ms: settleMs };
    if (image.every((file) => file.origin === 'moved' || !isUntaken(file))) return { ms: 0, pages };
    const showsItsEnd = length === 'complete' && !endsInZeros && (origin === 'grown' || tail !== earlierTail);
    return { ms: showsItsEnd ? Math.min(closedMs, settleMs) : settleMs / (isLeftBehind(data) ? 4 : 1), pages };
  };

  #judgeParts(capture: SeenCapture, pages: number): Wait {
    const { settleMs, stackSize } = this.#options;
    const { files } = capture;
    const [main] = files;
    const input = stackSize ? main.folder.address : addressOf(main);
    const fault = wrongStackSize(input, files.map(addressOf), stackSize);
    if (fault) return { ms: settleMs, fault };
    const most = this.#mostOf(main);
    const lacking = most.references?.filter((shade) => !capture[shade]).join(' or ');
    if (lacking)
      return this.#unfinished(`${input} has no ${lacking} reference, though this run's captures have had one`);
    if (pages > 0 && pages < (most.pages ?? 0)) {
      return this.#unfinished(`${input} has ${pages} of the ${most.pages} pages that this run's captures have had`);
    }
    if (files.every(isUntaken) || !files.some(isUntaken)) return { ms: 0 };
    // An ENVI header may well serve one frame after another.
    return stackSize ? this.#unfinished(`${input} still holds files of the capture before`) : { ms: settleMs };
  }

  /** Where nothing tells yet whether more references, pages or a cube will follow. */
  #waitForMore(capture: SeenCapture, pages: number): number {
    const { settleMs, patienceMs } = this.#options;
    const [main] = capture.files;
    const isCube = isEnviHeader(main.name);
    if (!this.#mostOf(main).references && this.shades.some((shade) => !capture[shade])) {
      const hasOne = this.ownFilesOf(capture).length > capture.files.length;
      if (hasOne || (isCube && nameOf(main.folder.address) === 'capture')) return patienceMs;
      if (isCube) return settleMs;
    }
    if (originsOfFile(main).length > 0) return settleMs;
    const mayGainPages = pages > 0 && main.origin === 'grown' && !isLeftBehind(main);
    return mayGainPages ? this.#mostPagesAt + Math.min(3 * settleMs, patienceMs) - main.changedAt : 0;
  }
}
