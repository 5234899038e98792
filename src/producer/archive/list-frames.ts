// Finds the frames of an archive: in folders, globs, S3 prefixes and lists.
import { findCaptures, isHidden, originsOf } from '../../imaging/naming.ts';
import type { Listing } from '../../runs/record/run-file.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { createFrame, type Frame, type Tags } from '../../shared/contracts/frame.ts';
import { childOf, nameOf, parentOf, pathWithin, toAddress } from '../../shared/storage/address.ts';
import { CaptureFinder, frameOfCapture } from '../../shared/storage/captures.ts';
import { sourceOf } from '../../shared/storage/sources/open.ts';
import { inBatches } from '../in-batches.ts';
import { type FolderPart, inParts } from './folder-parts.ts';
import { everythingIn, parseGlob, type Selection } from './glob.ts';
import type { NamedInput } from './list-file.ts';

export interface ListOptions {
  /** Files and folders that a walk leaves out: the store, and the images of the recipe. */
  excluded: Set<string>;
  onPassedOver?: (kind: string) => void;
}

const batchSize = 500;
// Each may cost a request.
const namedAtOnce = 64;

export class Lister {
  readonly #listing: Listing;
  readonly #options: ListOptions;
  readonly #finder = new CaptureFinder();

  constructor(listing: Listing, options: ListOptions) {
    this.#listing = listing;
    this.#options = options;
  }

  /** Why there is nothing to list. Where no input exists that is a slip of the hand; one of several fails as a frame. */
  async obstacle(): Promise<string | undefined> {
    const { paths, list, workingFolder } = this.#listing;
    if (list) return list === '-' || (await this.#kindOf(list)) === 'file' ? undefined : `The list ${list} is no file.`;
    if (paths.length === 0) return 'Name at least one image, folder, glob or S3 prefix, or give --list.';
    for (const path of paths) {
      const address = (await this.#globOf(path))?.root ?? toAddress(path, workingFolder);
      if ((await this.#kindOf(address)) !== 'missing') return undefined;
    }
    return paths.map((path) => `${toAddress(path, workingFolder)} does not exist.`).join('\n');
  }

  /** In batches, as they are found. A frame that is named twice comes twice. */
  async *frames(): AsyncGenerator<Frame[]> {
    const { paths, list, workingFolder, tags = {} } = this.#listing;
    for (const path of paths) {
      const address = toAddress(path, workingFolder);
      const glob = await this.#globOf(path);
      let isMatched = false;
      for await (const frames of glob ? this.#ofTree(glob, tags) : []) {
        isMatched = true;
        yield frames;
      }
      // A glob that finds nothing fails by name, like a file that is not there.
      if (isMatched || (glob && paths.length === 1)) continue;
      yield* this.named([{ address, name: pathWithin(workingFolder, address) ?? nameOf(address), tags }]);
    }
    if (!list) return;
    const { readList } = await import('./list-file.ts');
    for await (const rows of readList(list, workingFolder, this.#options.onPassedOver)) yield* this.named(rows);
  }

  async *named(inputs: NamedInput[]): AsyncGenerator<Frame[]> {
    for (const batch of inBatches(inputs, namedAtOnce)) {
      const frames = await Promise.all(batch.map((input) => this.#frameUnlessFolder(input)));
      yield frames.filter((frame) => frame !== undefined);
      for (const { address, tags } of batch.filter((_, position) => !frames[position])) {
        yield* this.#ofTree(everythingIn(address), tags);
      }
    }
  }

  /** A file may have brackets or a star in its name, so only what does not exist is read as a glob. */
  async #globOf(path: string): Promise<Selection | undefined> {
    const { workingFolder } = this.#listing;
    if (!/[*?[{(]/.test(path) || (await this.#kindOf(toAddress(path, workingFolder))) !== 'missing') return undefined;
    return parseGlob(path, workingFolder);
  }

  async #kindOf(address: string) {
    if (await this.#finder.knowsFile(address)) return 'file';
    return (await sourceOf(address)).kindOf(address);
  }

  async #frameUnlessFolder({ address, name, tags }: NamedInput): Promise<Frame | undefined> {
    const kind = await this.#kindOf(address);
    if (kind === 'folder') return undefined;
    if (kind === 'missing') return createFrame({ input: address, name, files: [{ address, version: '' }], tags });
    if (this.#listing.stack) throw new UsageError(`--stack makes a frame of each folder, and ${address} is a file.`);
    return this.#finder.frameOfFile(address, name, tags);
  }

  async *#ofTree(selection: Selection, tags: Tags): AsyncGenerator<Frame[]> {
    const source = await sourceOf(selection.root);
    if ((await source.kindOf(selection.root)) !== 'folder') return;
    const enter = (folder: string) =>
      !isHidden(nameOf(folder)) && !this.#options.excluded.has(folder) && selection.mayHoldMatches(folder);
    const parts = inParts(source, source.walk(selection.root, enter), this.#listing.stack);
    for await (const part of parts) yield* this.#ofFolder(part, selection, tags);
  }

  /** The names in a folder that a camera made from a capture which is itself among the inputs. */
  async #derivedIn({ address, files }: FolderPart, { root, matches }: Selection): Promise<Set<string>> {
    const derived = new Set<string>();
    const [folderName, isBeside] = [nameOf(address), (name: string) => files.has(name)];
    const follow = (path: string) =>
      path.split('/').reduce((at, step) => (step === '..' ? parentOf(at) : childOf(at, step)), address);
    for (const name of files.keys()) {
      for (const origin of originsOf(folderName, name, isBeside).map(follow)) {
        if (derived.has(name) || !pathWithin(root, origin) || !matches(origin)) continue;
        if (await (await sourceOf(origin)).versionOf(origin)) derived.add(name);
      }
    }
    return derived;
  }

  async *#ofFolder(folder: FolderPart, selection: Selection, tags: Tags): AsyncGenerator<Frame[]> {
    const { root, matches } = selection;
    const { stack } = this.#listing;
    const { excluded, onPassedOver } = this.#options;
    const identify = (input: string) => ({ input, name: pathWithin(root, input) ?? nameOf(input), tags });
    if (folder.unreadable) {
      // As a frame it fails by name, and the summary shows that part of the archive was not seen.
      const parent = { address: parentOf(folder.address), files: new Map() };
      yield [await frameOfCapture(parent, { files: [nameOf(folder.address)] }, identify(folder.address))];
    }

    const addressOf = (name: string) => childOf(folder.address, name);
    const isWanted = (name: string) => folder.isOwn(name) && matches(addressOf(name));
    const derived = await this.#derivedIn(folder, selection);
    for (const name of derived) if (isWanted(name)) onPassedOver?.("a camera's previews and results");
    // A glob chooses a stack's bands. Otherwise it chooses captures, whose other files it need not match.
    const names = [...folder.files.keys()].filter(
      (name) => !excluded.has(addressOf(name)) && !derived.has(name) && (!stack || isWanted(name)),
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
