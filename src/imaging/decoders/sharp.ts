// PNG, JPEG and WebP go through sharp, asked in just the way that leaves their samples as they are.
import type { Metadata } from 'sharp';
import { pickBands } from '../bands.ts';
import { cmykToRgb } from '../cmyk.ts';
import { corrupt, ImageError, truncated } from '../errors.ts';
import type { Image, ImageFile, StoredHeader } from '../image.ts';
import { loadSharp } from '../load-sharp.ts';
import { orientedSize } from '../orient.ts';
import { samplesIn } from '../samples.ts';
import { splitAlpha } from '../valid-pixels.ts';

/** How a file holds its pixels, before any rotation. */
export interface Stored extends StoredHeader {
  /** One grey channel and no alpha, which is all that sharp can give as grey. */
  plainGrey: boolean;
  cmyk?: boolean;
}

export const animation = (name: string) =>
  new ImageError('unsupported', `${name} is an animation. Save each of its frames as a file.`);

function explain(name: string, error: unknown): ImageError {
  const [cause = ''] = (error as Error).message.split('\n');
  if (/premature end of (jpeg|input)/i.test(cause)) return truncated(`${name} ends before its last pixel`);
  return corrupt(name, cause.replace(/[\s.:]+$/, ''));
}

// A profile would change the samples.
const open = async (bytes: Uint8Array) =>
  (await loadSharp())(bytes, { ignoreIcc: true, autoOrient: true, limitInputPixels: false });

export const metadataOf = async ({ name, bytes }: ImageFile): Promise<Metadata> =>
  (await open(bytes)).metadata().catch((error: unknown) => Promise.reject(explain(name, error)));

/** The header as a viewer shows the picture. */
export function rotatedHeader(stored: Stored): StoredHeader {
  const { format, bands, type, fullScale, orientation } = stored;
  return { format, ...orientedSize(stored, orientation ?? 1), bands, type, fullScale, orientation };
}

export async function decodePixels(file: ImageFile, { bands, type, plainGrey, cmyk }: Stored): Promise<Image> {
  const [depth, grey, colour] =
    type === 'uint16' ? (['ushort', 'grey16', 'rgb16'] as const) : (['uchar', 'b-w', 'srgb'] as const);
  const pipeline = (await open(file.bytes)).toColourspace(cmyk ? 'cmyk' : plainGrey ? grey : colour);
  if (cmyk) pipeline.pipelineColourspace('cmyk');
  const { data, info } = await pipeline
    .raw({ depth })
    .toBuffer({ resolveWithObject: true })
    .catch((error: unknown) => Promise.reject(explain(file.name, error)));
  const image = { width: info.width, height: info.height, bands: info.channels, data: samplesIn(data, type) };
  if (cmyk) return cmykToRgb(image, 255);
  if (image.bands === bands) return image;
  return image.bands % 2 === 0 ? splitAlpha(image, bands) : { ...image, bands, data: pickBands(image, [0]) };
}
