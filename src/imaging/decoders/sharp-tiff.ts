// Right only for pixel-interleaved TIFF of unsigned samples.
import sharp from 'sharp';
import { type FileView, type Header, type Image, type ImageFile } from '../image.ts';
import { samplesIn, typeOf } from '../samples.ts';

export async function decode({ bytes }: ImageFile): Promise<Image> {
  const pipeline = sharp(bytes, { ignoreIcc: true, limitInputChannels: false });
  const { space, depth } = await pipeline.metadata();
  const { data, info } = await pipeline.toColourspace(space).raw({ depth }).toBuffer({ resolveWithObject: true });
  const type = depth === 'uchar' ? 'uint8' : depth === 'ushort' ? 'uint16' : 'float32';
  return { width: info.width, height: info.height, bands: info.channels, data: samplesIn(data, type) };
}

export async function readHeader(file: FileView): Promise<Header> {
  const { data, ...shape } = await decode({ name: file.name, bytes: await file.read(0, file.size) });
  return { ...shape, format: 'TIFF', type: typeOf(data) };
}
