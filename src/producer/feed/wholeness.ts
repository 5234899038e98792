// When a capture counts as whole. docs/hot-folder.md states these rules as a table. No capture bears on another.
import { groupByImage, isEnviHeader, originsOf } from '../../imaging/naming.ts';
import { type Ending, endingOf } from '../../pipeline/ending.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Log } from '../../shared/service/log.ts';
import { nameOf } from '../../shared/storage/address.ts';
import { filesOf } from '../../shared/storage/captures.ts';
import { inputSet } from '../../shared/storage/file-sets.ts';
import { addressOf, asInput, isLeftBehind, type SeenCapture, type SeenFile, servesFolder } from './seen.ts';

export interface WholenessOptions {
  settleMs: number;
  patienceMs: number;
  acceptPartial: boolean;
  stackSize?: number;
  /** How many pages each TIFF has. */
  pages?: number;
  /** Those that each capture has. */
  references?: 'both' | 'white' | 'dark' | 'none';
  log: Log;
}

/** For how long after its last change a capture waits, and why it fails if it is still the same then. */
interface Wait {
  ms: number;
  fault?: Frame['fault'];
}

// Time for a writer to rename a file that it has just closed.
const closedMs = 50;

const isUntaken = ({ state }: SeenFile) => state !== 'taken';
const dataOf = (image: SeenFile[]) => image.reduce((a, b) => (b.size > a.size ? b : a));

/** For what may be a Specim camera's preview: the paths of the cubes that it would have been made from. */
export const originsOfFile = ({ folder, name }: SeenFile) =>
  originsOf(nameOf(folder.address), name, (other) => folder.files.has(other));

export function wrongStackSize(input: string, files: string[], size?: number): Frame['fault'] {
  const found = groupByImage(files.map((name) => ({ name }))).length;
  if (!size || found === size) return undefined;
  const message = `${input} holds ${found} image files, but --stack-size says ${size}. It counts files, not bands.`;
  return { code: found < size ? 'truncated' : 'mismatch', message };
}

/** Reads how an image ends, and keeps that for when it is overwritten. */
export async function noteEnding(image: SeenFile[]): Promise<Ending> {
  const data = dataOf(image);
  const ending = await endingOf(inputSet(image.map(asInput)), data.origin === 'overwritten');
  if (ending.tail) data.ending = { tail: ending.tail, noise: ending.noise };
  return ending;
}

export class Wholeness {
  /** Those for which a capture's own references are applied. */
  readonly shades: ('white' | 'dark')[];
  readonly #options: WholenessOptions;
  readonly #advised = new Set<string>();

  constructor(options: WholenessOptions, recipe: Recipe) {
    const isUsed = (shade: 'white' | 'dark') => !recipe.ignoreReferences && !recipe.attachments[shade];
    this.shades = (['white', 'dark'] as const).filter(isUsed);
    this.#options = options;
  }

  /** The files of which a new version makes the capture a new frame. */
  ownFilesOf = (capture: SeenCapture) => [
    ...capture.files,
    ...this.shades.flatMap((shade) => capture[shade] ?? []).filter((file) => !servesFolder(file)),
  ];

  /** The longest wait of any rule that fits, and the fault of the first. */
  async judge(capture: SeenCapture): Promise<Wait> {
    const isNew = (image: SeenFile[]) => capture.files.includes(image[0] as SeenFile) || image.some(isUntaken);
    const images = await Promise.all(groupByImage(filesOf(capture)).filter(isNew).map(this.#judgeImage));
    const [main] = capture.files;
    const waits = [
      ...images,
      this.#judgeFiles(capture),
      this.#judgePages(main, images[0]?.pages),
      this.#judgeReferences(capture),
      { ms: originsOfFile(main).length > 0 ? this.#options.settleMs : 0 },
    ];
    return { ms: Math.max(...waits.map(({ ms }) => ms)), fault: waits.find(({ fault }: Wait) => fault)?.fault };
  }

  #adviseOnce(advice: string): void {
    if (!this.#advised.has(advice)) this.#options.log.warn({}, advice);
    this.#advised.add(advice);
  }

  /** For a capture that would give a result, and a wrong one. */
  #unfinished(finding: string): Wait {
    const message = `${finding}. It is done if the rest comes. To segment such captures as they are, give --accept-partial.`;
    const { patienceMs, acceptPartial } = this.#options;
    return { ms: patienceMs, fault: acceptPartial ? undefined : { code: 'truncated', message } };
  }

  readonly #judgeImage = async (image: SeenFile[]): Promise<Wait & { pages?: number }> => {
    const { settleMs } = this.#options;
    const data = dataOf(image);
    const { length, endsInZeros, tail, noise, pages } = await noteEnding(image);
    const { origin, holes, earlierEnding } = data;
    if (endsInZeros && (holes === 'some' || (origin === 'presized' && holes === 'none'))) {
      return { ...this.#unfinished(`${addressOf(data)} got its size before its data, and ends in zeros`), pages };
    }
    if (origin === 'overwritten' && earlierEnding?.noise.includes(noise[0] ?? '')) {
      return { ...this.#unfinished(`${addressOf(data)} was overwritten, but still ends as the picture before`), pages };
    }
    if (length === 'short') return { ms: settleMs };
    if (image.every((file) => file.origin === 'moved' || !isUntaken(file))) return { ms: 0, pages };
    const hasNewTail = earlierEnding ? tail !== earlierEnding.tail : origin !== 'overwritten';
    const showsItsEnd = length === 'complete' && !endsInZeros && (origin === 'grown' || hasNewTail);
    return { ms: showsItsEnd ? Math.min(closedMs, settleMs) : settleMs / (isLeftBehind(data) ? 4 : 1), pages };
  };

  #judgeFiles({ files }: SeenCapture): Wait {
    const { settleMs, stackSize } = this.#options;
    const { address } = files[0].folder;
    const fault = wrongStackSize(address, files.map(addressOf), stackSize);
    if (fault) return { ms: settleMs, fault };
    if (files.every(isUntaken) || !files.some(isUntaken)) return { ms: 0 };
    // An ENVI header may well serve one frame after another.
    return stackSize ? this.#unfinished(`${address} still holds files of the capture before`) : { ms: settleMs };
  }

  #judgePages(main: SeenFile, found = 0): Wait {
    const { pages, settleMs } = this.#options;
    if (!pages && found > 1 && main.origin !== 'moved') {
      this.#adviseOnce('TIFFs of several pages are written in place. Give --pages, so that none is taken too soon.');
    }
    if (!pages || !found || found === pages) return { ms: 0 };
    const finding = `${addressOf(main)} has ${found} ${found === 1 ? 'page' : 'pages'}, but --pages says ${pages}`;
    if (found < pages) return this.#unfinished(finding);
    return { ms: settleMs, fault: { code: 'mismatch', message: `${finding}.` } };
  }

  #judgeReferences(capture: SeenCapture): Wait {
    const { references, settleMs, patienceMs } = this.#options;
    const [main] = capture.files;
    const isWanted = (shade: string) => [undefined, 'both', shade].includes(references);
    const lacking = this.shades.filter((shade) => isWanted(shade) && !capture[shade]).join(' or ');
    if (references) {
      const finding = `${addressOf(main)} has no ${lacking} reference, but --references says ${references}`;
      return lacking ? this.#unfinished(finding) : { ms: 0 };
    }
    const [isCube, hasOwn] = [isEnviHeader(main.name), this.ownFilesOf(capture).length > capture.files.length];
    if (!isCube && !hasOwn) return { ms: 0 };
    if (this.shades.length > 0) {
      this.#adviseOnce('Say with --references which each capture has, so that none waits in vain or goes without.');
    }
    if (!lacking) return { ms: 0 };
    return { ms: hasOwn || nameOf(main.folder.address) === 'capture' ? patienceMs : settleMs };
  }
}
