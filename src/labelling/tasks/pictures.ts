// The tasks that sorting needs.
import { createHash } from 'node:crypto';
import sharp from 'sharp';
import { draftCopy } from '../../examples/write-copy.ts';
import { displayPicture, type Picture } from '../../imaging/pictures/display.ts';
import { previewPicture } from '../../imaging/pictures/preview.ts';
import { inspectImage } from '../../pipeline/analyse.ts';
import { captureFiles } from '../../shared/storage/file-sets.ts';
import type { Judged } from '../api.ts';
import { lookLength, lookOf } from '../looks/describe.ts';
import { groupLooks } from '../looks/group.ts';
import { type Order, planOf, prepare } from './order.ts';

const idLength = 12;
const thumbnailSide = 384;

export async function identify({ frame, place }: Order): Promise<string> {
  const digest = createHash('sha256');
  for (const view of await captureFiles(frame, place).image.open()) digest.update(await view.readAll());
  return digest.digest('hex').slice(0, idLength);
}

export async function describe(order: Order) {
  const { image } = await prepare(order);
  return { id: await identify(order), look: lookOf(displayPicture(image)) };
}

/** The looks come end to end, since one array is copied between processes much faster than thousands. */
export const group = async (looks: Float32Array) =>
  groupLooks(
    Array.from({ length: looks.length / lookLength }, (_, at) =>
      looks.subarray(at * lookLength, (at + 1) * lookLength),
    ),
  );

const small = ({ width, height, rgb }: Picture): Promise<Uint8Array> =>
  sharp(rgb, { raw: { width, height, channels: 3 }, limitInputPixels: false })
    .resize(thumbnailSide, thumbnailSide, { fit: 'inside', withoutEnlargement: true })
    .jpeg({ quality: 85, optimiseCoding: false })
    .toBuffer();

export const thumbnail = async (order: Order) => small(displayPicture((await prepare(order)).image));

async function inspected(order: Order) {
  const [{ image }, { recipe, contents }] = [await prepare(order), await planOf(order.settings)];
  return { image, inspection: await inspectImage(image, recipe, contents) };
}

/** With the objects and defects that the order's model finds. */
export async function judgedThumbnail(order: Order): Promise<Uint8Array> {
  const { image, inspection } = await inspected(order);
  return small(await previewPicture(image, inspection));
}

export async function judge(order: Order): Promise<Judged> {
  const { verdict, score, objects, camera } = (await inspected(order)).inspection;
  const reason = camera?.cause ?? objects?.toSorted((a, b) => b.score - a.score)[0]?.reason;
  return { verdict, score, objectCount: objects?.length, reason };
}

export const copy = ({ frame, place, draft, id }: Order & { draft: string; id: string }) =>
  draftCopy(frame, captureFiles(frame, place), draft, id);
