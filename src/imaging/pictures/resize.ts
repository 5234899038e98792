import { loadSharp } from '../load-sharp.ts';
import type { Picture } from './display.ts';

type Size = Pick<Picture, 'width' | 'height'>;

/** Fills `target` with the nearest pixels of `source`, which have `channels` each. */
export function resample<Pixels extends Uint8Array | Uint32Array>(
  source: Pixels,
  from: Size,
  target: Pixels,
  to: Size,
): Pixels {
  const channels = source.length / (from.width * from.height);
  const rowLength = to.width * channels;
  const columns = new Uint32Array(rowLength);
  for (let at = 0; at < rowLength; at++) {
    columns[at] = Math.floor(((Math.floor(at / channels) + 0.5) * from.width) / to.width) * channels + (at % channels);
  }
  for (let y = 0, start = 0, last = -1; y < to.height; y++, start += rowLength) {
    const row = Math.floor(((y + 0.5) * from.height) / to.height) * from.width * channels;
    if (row === last) target.copyWithin(start, start - rowLength, start);
    else for (let at = 0; at < rowLength; at++) target[start + at] = source[row + (columns[at] as number)] as number;
    last = row;
  }
  return target;
}

export async function resized({ width, height, rgb }: Picture, size: Size): Promise<Uint8Array> {
  const sharp = await loadSharp();
  return sharp(rgb, { raw: { width, height, channels: 3 }, limitInputPixels: false })
    .resize({ ...size, fit: 'fill', kernel: 'linear' })
    .raw()
    .toBuffer();
}
