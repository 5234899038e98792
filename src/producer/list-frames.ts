// Finds the frames of an archive: in folders, globs, S3 prefixes and lists.
import { findCaptures, isHidden } from '../imaging/naming.ts';
import type { Listing } from '../runs/run-file.ts';
import { childOf, nameOf, parentOf, pathWithin, toAddress } from '../shared/address.ts';
import { UsageError } from '../shared/errors.ts';
import { createFrame, type Frame, type Tags } from '../shared/frame.ts';
import { sourceOf } from '../shared/sources/open.ts';
import type { Folder } from '../shared/sources/source.ts';
import { inBatches } from '../shared/streams.ts';
import { CaptureFinder, frameOfCapture } from './captures.ts';
import { everythingIn, parseGlob, type Selection } from './glob.ts';

export interface ListOptions {
  /** Files and folders that a walk leaves out: the store, and the images of the recipe. */
  excluded: Set<string>;
  onPassedOver?: (kind: string) => void;
}

const batchSize = 500;

/** Refuses a command none of whose inputs exist, which is a slip of the hand. One of several fails alone, as a frame. */
export async function requireSomeInput({ paths, list, workingFolder }: Listing): Promise<void> {
  if (list) return;
  if (paths.length === 0) throw new UsageError('Name at least one image, folder, glob or S3 prefix, or give --list.');
  for (const path of paths) {
    const address = toAddress(path, workingFolder);
    if ((await (await sourceOf(address)).kindOf(address)) !== 'missing' || (await parseGlob(path, workingFolder)))
      return;
  }
  throw new UsageError(paths.map((path) => `${toAddress(path, workingFolder)} does not exist.`).join('\n'));
}

class Lister {
  readonly #listing: Listing;
  readonly #options: ListOptions;
  readonly #finder = new CaptureFinder();

  constructor(listing: Listing, options: ListOptions) {
    this.#listing = listing;
    this.#options = options;
  }

  async *ofArgument(path: string): AsyncGenerator<Frame[]> {
    const { workingFolder } = this.#listing;
    const address = toAddress(path, workingFolder);
    const kind = await this.#kindOf(address);
    // A file may have brackets or a star in its name, so only what does not exist is read as a glob.
    const glob = kind === 'missing' ? await parseGlob(path, workingFolder) : undefined;
    if (glob) yield* this.#ofTree(glob, {});
    else yield* this.#ofAddress(address, kind, pathWithin(workingFolder, address) ?? nameOf(address), {});
  }

  async *ofRow(address: string, name: string, tags: Tags): AsyncGenerator<Frame[]> {
    yield* this.#ofAddress(address, await this.#kindOf(address), name, tags);
  }

  async #kindOf(address: string) {
    return (await this.#finder.knowsFile(address)) ? 'file' : (await sourceOf(address)).kindOf(address);
  }

  async *#ofAddress(address: string, kind: string, name: string, tags: Tags): AsyncGenerator<Frame[]> {
    if (kind === 'folder') yield* this.#ofTree(everythingIn(address), tags);
    else if (kind === 'missing') yield [createFrame({ input: address, name, files: [{ address, version: '' }], tags })];
    else if (this.#listing.stack)
      throw new UsageError(`--stack makes a frame of each folder, and ${address} is a file.`);
    else yield [await this.#finder.frameOfFile(address, name, tags)];
  }

  async *#ofTree(selection: Selection, tags: Tags): AsyncGenerator<Frame[]> {
    const source = await sourceOf(selection.root);
    if ((await source.kindOf(selection.root)) !== 'folder') return;
    const enter = (folder: string) =>
      !isHidden(nameOf(folder)) && !this.#options.excluded.has(folder) && selection.mayHoldMatches(folder);
    for await (const folder of source.walk(selection.root, enter)) yield* this.#ofFolder(folder, selection, tags);
  }

  async *#ofFolder(folder: Folder, { root, matches }: Selection, tags: Tags): AsyncGenerator<Frame[]> {
    const { stack } = this.#listing;
    const { excluded, onPassedOver } = this.#options;
    const identify = (input: string) => ({ input, name: pathWithin(root, input) ?? nameOf(input), tags });
    if (folder.unreadable) {
      // As a frame it fails by name, and the summary shows that part of the archive was not seen.
      const parent = { address: parentOf(folder.address), files: new Map() };
      yield [await frameOfCapture(parent, { files: [nameOf(folder.address)] }, identify(folder.address))];
    }

    const addressOf = (name: string) => childOf(folder.address, name);
    const isWanted = (name: string) => matches(addressOf(name));
    // A glob chooses a stack's bands. Otherwise it chooses captures, whose other files it need not match.
    const names = [...folder.files.keys()].filter(
      (name) => !excluded.has(addressOf(name)) && (!stack || isWanted(name)),
    );
    const { captures, passedOver } = findCaptures(names, { stack });
    for (const { name, kind } of passedOver) if (isWanted(name)) onPassedOver?.(kind);

    const wanted = captures.filter(({ files }) => files.some(isWanted));
    for (const batch of inBatches(wanted, batchSize)) {
      const inputOf = (files: string[]) => (stack ? folder.address : addressOf(files[0] as string));
      yield Promise.all(batch.map((capture) => frameOfCapture(folder, capture, identify(inputOf(capture.files)))));
    }
  }
}

/** In batches, as they are found. A frame that is named twice comes twice. */
export async function* listFrames(listing: Listing, options: ListOptions): AsyncGenerator<Frame[]> {
  const lister = new Lister(listing, options);
  for (const path of listing.paths) yield* lister.ofArgument(path);
}
