// Reads what a job names. Runs in a pool process.
import { ImageError } from '../imaging/errors.ts';
import { checkBeforeReading, decodeHeader, decodeImage } from '../imaging/decode.ts';
import { type FileView, type Header, type Image, type ImageFile, viewOf } from '../imaging/image.ts';
import { FrameError, messageOf, outageCode } from '../shared/errors.ts';
import type { Frame, InputFile } from '../shared/frame.ts';
import type { Job } from '../shared/job.ts';
import { type AttachedFile, type AttachmentRole, attachmentKey } from '../shared/recipe.ts';
import { sourceOf } from '../shared/sources/open.ts';
import { openStore } from '../shared/stores/open.ts';

/** What a frame's picture and labels follow from. */
export type FrameOrder = Pick<Job, 'store' | 'run' | 'recipe' | 'frame'>;

/** An image with the name that a result gives it. */
export type NamedImage = Image & { name: string };

async function viewFile(file: InputFile): Promise<FileView> {
  const { size, read } = await (await sourceOf(file.address)).view(file);
  return {
    name: file.address,
    size,
    read: async (offset, length) =>
      offset < size && length > 0 ? read(offset, Math.min(length, size - offset)) : new Uint8Array(),
  };
}

/** A capture's header, from as little of its files as tells it. Throws an `ImageError` or a `FrameError`. */
export const readHeader = async (files: InputFile[]): Promise<Header> =>
  decodeHeader(await Promise.all(files.map(viewFile)));

/** Up to this, files are read whole for their header, which spares S3 a request for each piece. */
const smallBytes = 2 ** 24;

/** `onHeader` is called before much memory is taken, and may throw to prevent that. */
export async function readFiles(
  files: InputFile[],
  onHeader?: (header: Header, fileBytes: number) => void,
): Promise<ImageFile[]> {
  const views = await Promise.all(files.map(viewFile));
  const fileBytes = views.reduce((sum, { size }) => sum + size, 0);
  const readAll = () =>
    Promise.all(
      files.map(async (file) => ({ name: file.address, bytes: await (await sourceOf(file.address)).read(file) })),
    );
  await checkBeforeReading(views);
  const small = fileBytes <= smallBytes ? await readAll() : undefined;
  onHeader?.(await decodeHeader(small?.map(viewOf) ?? views), fileBytes);
  return small ?? readAll();
}

async function readAttachedFile({ store: address, run }: FrameOrder, file: AttachedFile): Promise<ImageFile> {
  const store = (await openStore(address)).forRun(run);
  const key = attachmentKey(run, file);
  const bytes = await store.get(key).catch((error: unknown) => {
    throw new FrameError(outageCode, messageOf(error));
  });
  if (!bytes) throw new FrameError('gone', `${store.addressOf(key)}, the run's copy of ${file.name}, was deleted.`);
  return { name: file.name, bytes };
}

// Frame after frame uses the same ones.
const latest = new Map<AttachmentRole, { identity: string; image: NamedImage }>();

async function decodeOnce(
  role: AttachmentRole,
  files: object[],
  read: () => Promise<ImageFile[]>,
): Promise<NamedImage> {
  const identity = JSON.stringify(files);
  const known = latest.get(role);
  if (known?.identity === identity) return known.image;
  const contents = await read();
  const image = { ...(await decodeImage(contents)), name: (contents[0] as ImageFile).name };
  latest.set(role, { identity, image });
  return image;
}

/** The image that a setting such as `--mask` named, from the run's copy. */
export async function readAttachment(order: FrameOrder, role: AttachmentRole): Promise<NamedImage | undefined> {
  const files = order.recipe.attachments[role];
  return files && decodeOnce(role, files, () => Promise.all(files.map((file) => readAttachedFile(order, file))));
}

/** A capture's own reference. */
export function readReference(frame: Frame, shade: 'white' | 'dark'): Promise<NamedImage> | undefined {
  const files = frame[shade];
  return files && decodeOnce(shade, files, () => readFiles(files));
}

/** One byte a pixel of `image`: 1 where the mask is neither black nor transparent. */
export function maskFor(image: Image, { width, height, bands, data, valid }: Image): Uint8Array {
  if (width !== image.width || height !== image.height) {
    const sizes = `The image is ${image.width} × ${image.height} pixels, but the mask is ${width} × ${height}`;
    throw new ImageError('mismatch', `${sizes}. Give a mask of the frames' size.`);
  }
  const mask = new Uint8Array(width * height);
  for (let pixel = 0; pixel < mask.length; pixel++) {
    if (valid?.[pixel] === 0) continue;
    for (let band = 0; band < bands; band++) if (data[pixel * bands + band]) mask[pixel] = 1;
  }
  return mask;
}
