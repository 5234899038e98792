// From the names in a folder to frames, with the versions of their files.
import { isDeepStrictEqual } from 'node:util';
import { type Capture, captureFinder, findCaptures, maskFileOf, standsAlone } from '../../imaging/naming.ts';
import { FrameError } from '../contracts/errors.ts';
import { createFrame, type Frame, type InputFile, type Tags } from '../contracts/frame.ts';
import { childOf, nameOf, parentOf } from './address.ts';
import { sourceOf } from './sources/open.ts';
import type { Folder } from './sources/source.ts';

type Identity = Pick<Frame, 'input' | 'name' | 'tags'>;

/** All of a capture's files, those of its references included. */
export const filesOf = <File>({ files, white = [], dark = [] }: { files: File[]; white?: File[]; dark?: File[] }) => [
  ...files,
  ...white,
  ...dark,
];

/** A frame that is found again takes the tags that it comes with, if it comes with any. */
export const bringsNewTags = (frame: Frame, earlier: Frame) =>
  Object.keys(frame.tags).length > 0 && !isDeepStrictEqual(frame.tags, earlier.tags);

export async function frameOfCapture(folder: Folder, capture: Capture, identity: Identity): Promise<Frame> {
  const source = await sourceOf(folder.address);
  const withVersion = async (name: string): Promise<InputFile> => {
    const address = childOf(folder.address, name);
    return { address, version: folder.files.get(name) ?? (await source.versionOf(address)) };
  };
  const files = await Promise.all(capture.files.map(withVersion));
  const white = capture.white && (await Promise.all(capture.white.map(withVersion)));
  const dark = capture.dark && (await Promise.all(capture.dark.map(withVersion)));
  return createFrame({ input: identity.input, name: identity.name, files, white, dark, tags: identity.tags });
}

/** The folder `input` as a stack. Nothing where it holds no image. */
export async function frameOfStack(identity: Identity, isBand = (_name: string) => true): Promise<Frame | undefined> {
  const folder = await (await sourceOf(identity.input)).readFolder(identity.input);
  const [capture] = findCaptures([...folder.files.keys()].filter(isBand), { stack: true }).captures;
  return capture && frameOfCapture(folder, capture, identity);
}

/** Makes frames of files that are named one by one. It lists each folder once, so use a new one to see changes. */
export class CaptureFinder {
  readonly #folders = new Map<string, Promise<{ folder: Folder; find: (name: string) => Capture }>>();

  /** Whether an earlier file's folder is known to hold this one too, which saves asking. */
  async knowsFile(address: string): Promise<boolean> {
    return (await this.#folders.get(parentOf(address)))?.folder.files.has(nameOf(address)) ?? false;
  }

  /** `name` is the path of the file as the frame's key should show it. */
  async frameOfFile(address: string, name: string, tags: Tags): Promise<Frame> {
    const { folder, find } = await this.#folderOf(address);
    const capture = find(nameOf(address));
    const main = capture.files[0] as string;
    const identity = { input: childOf(folder.address, main), name: name.replace(/[^/]*$/, () => main), tags };
    return frameOfCapture(folder, capture, identity);
  }

  #folderOf(address: string) {
    const parent = parentOf(address);
    const listed =
      this.#folders.get(parent) ??
      sourceOf(parent)
        .then((source) => source.readFolder(parent))
        .then((folder) => ({ folder, find: captureFinder([...folder.files.keys()]) }));
    this.#folders.set(parent, listed);
    return listed;
  }
}

/** The frame that a user means by one address: a file, either half of an ENVI pair, or a folder as a stack. */
export async function frameAt(address: string, ignoreReferences = false): Promise<Frame> {
  const identity = { input: address, name: nameOf(address), tags: {} };
  const kind = await (await sourceOf(address)).kindOf(address);
  if (kind === 'missing') throw new FrameError('gone', `${address} does not exist.`);
  if (kind === 'folder') {
    const stack = await frameOfStack(identity);
    if (!stack) throw new FrameError('unsupported', `${address} is a folder with no image in it.`);
    return stack;
  }
  if (!ignoreReferences || !standsAlone(address)) return new CaptureFinder().frameOfFile(address, identity.name, {});
  // Only its mask file matters beside it, so its folder is not listed.
  const hasMask = await (await sourceOf(address)).versionOf(maskFileOf(address));
  const files = hasMask ? [identity.name, maskFileOf(identity.name)] : [identity.name];
  return frameOfCapture({ address: parentOf(address), files: new Map() }, { files }, identity);
}
