// From a capture's files, in the order that `findCaptures` gives them, to its image or its header.
import { ImageError } from './errors.ts';
import { decoderFor, signatureLength } from './formats.ts';
import { type FileView, type Header, type Image, type ImageFile, viewOf } from './image.ts';
import { limits } from './limits.ts';
import { groupByImage, isEnviHeader } from './naming.ts';
import { typeOf } from './samples.ts';

async function decodeOne([file, ...data]: [ImageFile, ...ImageFile[]]): Promise<Image> {
  if (isEnviHeader(file.name)) return (await import('./envi/read.ts')).decodeEnvi(file, data);
  return (await decoderFor(file.name, file.bytes)).decode(file);
}

async function headerOfOne([file, ...data]: [FileView, ...FileView[]]): Promise<Header> {
  if (isEnviHeader(file.name)) return (await import('./envi/read.ts')).readEnviHeader(file, data);
  return (await decoderFor(file.name, await file.read(0, signatureLength))).readHeader(file);
}

/** What `decodeImage` would give, from as little of the files as tells it. */
export async function decodeHeader(files: FileView[]): Promise<Header> {
  const [first, ...others] = groupByImage(files);
  if (others.length === 0) return headerOfOne(first);
  const layers = [];
  for (const group of [first, ...others]) layers.push({ ...(await headerOfOne(group)), name: group[0].name });
  return (await import('./stack.ts')).stackHeader(layers);
}

/** Throws an `ImageError` for a bad file. */
export async function decodeImage(files: ImageFile[]): Promise<Image> {
  const [first, ...others] = groupByImage(files);
  if (others.length === 0) return decodeOne(first);
  // Files that are each within the limits may pass them together.
  await decodeHeader(files.map(viewOf));
  const { stackHeader, stackImages } = await import('./stack.ts');
  const layers = [];
  for (const group of [first, ...others]) {
    const image = await decodeOne(group);
    layers.push({ ...image, name: group[0].name, type: typeOf(image.data) });
  }
  return stackImages(stackHeader(layers), layers);
}

/** Below this, reading a file costs less than parsing its header twice. */
const cheapToRead = 2 ** 26;

/** Refuses by their header, before they are read, large files that `decodeImage` would refuse only afterwards. */
export async function checkBeforeReading(files: FileView[]): Promise<void> {
  if (files.reduce((sum, { size }) => sum + size, 0) <= cheapToRead) return;
  await decodeHeader(files);
  const file = files.find(({ size }) => size > limits.bytes);
  if (file)
    throw new ImageError(
      'too-large',
      `${file.name} holds ${file.size.toLocaleString('en')} bytes, over the limit of 2 GiB.`,
    );
}
