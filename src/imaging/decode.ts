import type { Samples } from '../segmentation/types.ts';
import { ImageError, truncated } from './errors.ts';
import type { Image, ImageFile } from './image.ts';

/** Decodes one capture's files, in the order that `findCaptures` gives them. Throws an `ImageError` for a bad file. */
export async function decodeImage(files: ImageFile[]): Promise<Image> {
  const { name, bytes } = files[0] as ImageFile;
  if (bytes.length === 0) throw truncated(`${name} is empty`);
  const { default: sharp } = await import('sharp');
  try {
    const pipeline = sharp(bytes, { ignoreIcc: true, limitInputChannels: false, autoOrient: true });
    const { space, depth, hasAlpha, channels } = await pipeline.metadata();
    if (hasAlpha && channels <= 4) pipeline.removeAlpha();
    const { data, info } = await pipeline.toColourspace(space).raw({ depth }).toBuffer({ resolveWithObject: true });
    const Type = { uchar: Uint8Array, ushort: Uint16Array, float: Float32Array }[depth as string];
    if (!Type) throw new Error(`its samples are of type ${depth}`);
    const samples: Samples = new Type(
      data.buffer as ArrayBuffer,
      data.byteOffset,
      data.length / Type.BYTES_PER_ELEMENT,
    );
    return { width: info.width, height: info.height, bands: info.channels, data: samples };
  } catch (error) {
    const cause = (error as Error).message.split('\n')[0] as string;
    if (/premature end|end of stream|read error/i.test(cause)) throw truncated(`${name} ends early`);
    throw new ImageError('corrupt', `${name} cannot be decoded: ${cause}`);
  }
}
