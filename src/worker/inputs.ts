// Reads what a job names. Runs in a pool process.
import { ImageError } from '../imaging/errors.ts';
import { decodeImage } from '../imaging/decode.ts';
import type { Image, ImageFile } from '../imaging/image.ts';
import { FrameError, messageOf, outageCode } from '../shared/errors.ts';
import type { InputFile } from '../shared/frame.ts';
import type { Job } from '../shared/job.ts';
import { type AttachedFile, type AttachmentRole, attachmentKey } from '../shared/recipe.ts';
import { sourceOf } from '../shared/sources/open.ts';
import { openStore } from '../shared/stores/open.ts';

/** What a frame's picture and labels follow from. */
export type FrameOrder = Pick<Job, 'store' | 'run' | 'recipe' | 'frame'>;

export const readFiles = (files: InputFile[]): Promise<ImageFile[]> =>
  Promise.all(
    files.map(async (file) => ({ name: file.address, bytes: await (await sourceOf(file.address)).read(file) })),
  );

async function readAttachedFile({ store: address, run }: FrameOrder, file: AttachedFile): Promise<ImageFile> {
  const store = await openStore(address);
  const key = attachmentKey(run, file);
  const bytes = await store.get(key).catch((error: unknown) => {
    throw new FrameError(outageCode, messageOf(error));
  });
  if (!bytes) throw new FrameError('gone', `${store.addressOf(key)}, the run's copy of ${file.name}, was deleted.`);
  return { name: file.name, bytes };
}

// Frame after frame uses the same ones.
const latest = new Map<AttachmentRole, { contents: string; image: Image }>();

/** The image that a setting such as `--mask` named, from the run's copy. */
export async function readAttachment(order: FrameOrder, role: AttachmentRole): Promise<Image | undefined> {
  const files = order.recipe.attachments[role];
  if (!files) return undefined;
  const contents = files.map((file) => file.sha256).join();
  if (latest.get(role)?.contents !== contents) {
    const image = await decodeImage(await Promise.all(files.map((file) => readAttachedFile(order, file))));
    latest.set(role, { contents, image });
  }
  return latest.get(role)?.image;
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
