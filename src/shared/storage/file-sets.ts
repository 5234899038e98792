// Hands the pipeline its files: inputs from their source, and a run's attachments from its store.
import type { FileSet, InputView } from '../../pipeline/files.ts';
import type { CaptureFiles } from '../../pipeline/prepare.ts';
import type { AttachedFile } from '../../pipeline/recipe.ts';
import { FrameError, messageOf, outageCode } from '../contracts/errors.ts';
import { attachmentKey, type Captured, type InputFile } from '../contracts/frame.ts';
import { sourceOf } from './sources/open.ts';
import { openStore } from './stores/open.ts';

async function viewInput(file: InputFile): Promise<InputView> {
  const source = await sourceOf(file.address);
  const { size, read } = await source.view(file);
  return {
    name: file.address,
    size,
    read: async (offset, length) =>
      offset < size && length > 0 ? read(offset, Math.min(length, size - offset)) : new Uint8Array(),
    readAll: () => source.read(file),
  };
}

export const inputSet = (files: InputFile[]): FileSet => ({
  identity: JSON.stringify(files),
  open: () => Promise.all(files.map(viewInput)),
});

/** With `place`, a posted picture and the references that the run keeps are read from its store. */
export function captureFiles(frame: Captured, place?: { store: string; run: string }): CaptureFiles {
  const { files, white, dark, posted } = frame;
  if (place && posted)
    return { image: storedSet(place.store, place.run, [{ name: frame.name, key: `${place.run}/${posted.path}` }]) };
  const referenceSet = (reference: InputFile[]) => {
    const kept = reference.flatMap(({ address, sha256 }) => (sha256 ? { name: address, sha256 } : []));
    return place && kept.length > 0 ? attachmentSet(place.store, place.run, kept) : inputSet(reference);
  };
  return { image: inputSet(files), white: white && referenceSet(white), dark: dark && referenceSet(dark) };
}

export function attachmentSet(address: string, run: string, files: AttachedFile[]): FileSet {
  const copies = files.map((file) => ({ name: file.name, key: attachmentKey(run, file) }));
  return { ...storedSet(address, run, copies), identity: JSON.stringify(files) };
}

function storedSet(address: string, run: string, files: { name: string; key: string }[]): FileSet {
  async function view({ name, key }: (typeof files)[number]): Promise<InputView> {
    const store = (await openStore(address)).forRun(run);
    const bytes = await store.get(key).catch((error: unknown) => {
      throw new FrameError(outageCode, messageOf(error));
    });
    if (!bytes) throw new FrameError('gone', `${store.addressOf(key)}, the run's copy of ${name}, was deleted.`);
    const read = async (offset: number, length: number) => bytes.subarray(offset, offset + length);
    return { name, size: bytes.length, read, readAll: async () => bytes };
  }
  return { identity: JSON.stringify(files), open: () => Promise.all(files.map(view)) };
}
