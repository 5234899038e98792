import sharp from 'sharp';
import type { Shape } from '../segmentation/types.ts';
import type { Picture } from './pictures/display.ts';

type Pixels = Shape & { data: Uint8Array | Uint16Array };

const open = ({ data, width, height, bands }: Pixels) =>
  sharp(data, { raw: { width, height, channels: bands as 1 | 3 }, limitInputPixels: false });

/** Grey or RGB, of 8 or 16 bits. */
export function encodePng(pixels: Pixels): Promise<Uint8Array> {
  const [grey, colour] = pixels.data instanceof Uint16Array ? ['grey16', 'rgb16'] : ['b-w', 'srgb'];
  return open(pixels)
    .toColourspace(pixels.bands === 1 ? grey : colour)
    .png({ compressionLevel: 2 })
    .toBuffer();
}

export function encodeJpeg({ width, height, rgb }: Picture): Promise<Uint8Array> {
  // Subsampled chroma would smear coloured lines one pixel wide.
  return open({ width, height, bands: 3, data: rgb })
    .jpeg({ quality: 85, chromaSubsampling: '4:4:4', optimiseCoding: false })
    .toBuffer();
}
