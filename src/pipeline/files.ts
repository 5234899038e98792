// The files of one image, wherever they lie, and the way from them to its bytes.
import type { Reference } from '../imaging/calibration/calibrate.ts';
import { checkBeforeReading, decodeImage, largestHeader } from '../imaging/decode.ts';
import { isDarkOfWhite } from '../imaging/file-names.ts';
import { type FileView, type Header, type Image, type ImageFile, viewOf } from '../imaging/image.ts';

export interface InputView extends FileView {
  readAll(): Promise<Uint8Array>;
}

export interface FileSet {
  /** The same for the same contents. */
  identity: string;
  open(): Promise<InputView[]>;
}

/** An image with the name that a result gives it. */
export type NamedImage = Image & { name?: string };

/** Up to this, files are read whole for their header, which spares S3 a request for each piece. */
const smallBytes = 2 ** 24;

/** `onHeader` is called before much memory is taken, and may throw to prevent that. */
export async function readFiles(
  files: FileSet,
  onHeader?: (header: Header, fileBytes: number) => void,
): Promise<ImageFile[]> {
  const views = await files.open();
  const fileBytes = views.reduce((sum, { size }) => sum + size, 0);
  const readAll = () => Promise.all(views.map(async (view) => ({ name: view.name, bytes: await view.readAll() })));
  await checkBeforeReading(views);
  const small = fileBytes <= smallBytes ? await readAll() : undefined;
  onHeader?.(await largestHeader(small?.map(viewOf) ?? views), fileBytes);
  return small ?? readAll();
}

export async function readNamedImage(files: FileSet): Promise<NamedImage> {
  const contents = await readFiles(files);
  return { ...(await decodeImage(contents)), name: contents[0]?.name };
}

/** A capture's own reference. The files of a white one may end with those of its own dark frame. */
export async function readReference(files: FileSet): Promise<Reference & NamedImage> {
  const views = await files.open();
  const read = (isDark: boolean) => {
    const some = views.filter(({ name }) => isDarkOfWhite(name) === isDark);
    return some.length > 0 ? readNamedImage({ ...files, open: async () => some }) : undefined;
  };
  return { ...((await read(false)) as NamedImage), dark: await read(true) };
}

/** Keeps what `read` gave last, since frame after frame uses the same mask, reference or model. */
export function keepingLatest<Value>(read: (files: FileSet) => Promise<Value>): (files: FileSet) => Promise<Value> {
  let latest: { identity: string; value: Value } | undefined;
  return async (files) => {
    if (latest?.identity === files.identity) return latest.value;
    const value = await read(files);
    latest = { identity: files.identity, value };
    return value;
  };
}
