// From a capture's files, in the order that `findCaptures` gives them, to its image or its header.
import { ImageError } from './errors.ts';
import { isEnviHeader, isMaskFile } from './file-names.ts';
import { decoderFor, signatureLength } from './formats.ts';
import { headerWithGains, withGains } from './gains.ts';
import {
  type FileView,
  type Header,
  type Image,
  type ImageFile,
  metadataIn,
  type StoredHeader,
  viewOf,
} from './image.ts';
import { limits } from './limits.ts';
import { groupByImage } from './naming.ts';
import { typeOf } from './samples.ts';
import { bothValid, maskFor, withExactFill } from './valid-pixels.ts';

const isData = ({ name }: { name: string }) => !isMaskFile(name);
const decodeFile = async (file: ImageFile) => (await decoderFor(file.name, file.bytes)).decode(file);

async function decodeOne([file, ...others]: [ImageFile, ...ImageFile[]]): Promise<Image> {
  const image = isEnviHeader(file.name)
    ? (await import('./envi/read.ts')).decodeEnvi(file, others.filter(isData))
    : await decodeFile(file);
  const mask = others.find((other) => !isData(other));
  if (mask) image.valid = bothValid(image.valid, maskFor(image, await decodeFile(mask), mask.name));
  return withGains(withExactFill(image));
}

async function headerOfOne([file, ...others]: [FileView, ...FileView[]]): Promise<StoredHeader> {
  const header = isEnviHeader(file.name)
    ? (await import('./envi/read.ts')).readEnviHeader(file, others.filter(isData))
    : (await decoderFor(file.name, await file.read(0, signatureLength))).readHeader(file);
  return headerWithGains(await header);
}

async function headerBy(read: typeof headerOfOne, files: FileView[]): Promise<StoredHeader> {
  const [first, ...others] = groupByImage(files);
  if (others.length === 0) return read(first);
  const layers = [];
  for (const group of [first, ...others]) layers.push({ ...(await read(group)), name: group[0].name });
  return (await import('./stack.ts')).stackHeader(layers);
}

/** The most that `decodeImage` can give, without reading any pixel. It counts a band that may turn out to be alpha. */
export const largestHeader = (files: FileView[]) => headerBy(headerOfOne, files);

/** What `decodeImage` would give, from as little of the files as tells it. */
export const decodeHeader = (files: FileView[]): Promise<Header> =>
  headerBy(async (group) => {
    const stored = await headerOfOne(group);
    const header = { format: stored.format, type: stored.type, ...metadataIn(stored) };
    if (!stored.mayHaveAlpha) return header;
    const [{ name, size }] = group;
    checkFileSize(group[0]);
    const { bands, wavelengths, notes } = await decodeFile({ name, bytes: await group[0].read(0, size) });
    return { ...header, bands, wavelengths, notes };
  }, files);

/** Throws an `ImageError` for a bad file. */
export async function decodeImage(files: ImageFile[]): Promise<Image> {
  const [first, ...others] = groupByImage(files);
  if (others.length === 0) return decodeOne(first);
  // Files that are each within the limits may pass them together.
  await largestHeader(files.map(viewOf));
  const { stackHeader, stackImages } = await import('./stack.ts');
  const layers = [];
  for (const group of [first, ...others]) {
    const image = await decodeOne(group);
    layers.push({ ...image, name: group[0].name, type: typeOf(image.data) });
  }
  return stackImages(stackHeader(layers), layers);
}

function checkFileSize({ name, size }: FileView): void {
  if (size <= limits.bytes) return;
  throw new ImageError('too-large', `${name} holds ${size.toLocaleString('en')} bytes, over the limit of 2 GiB.`);
}

/** Below this, reading a file costs less than parsing its header twice. */
const cheapToRead = 2 ** 26;

/** Refuses by their header, before they are read, large files that `decodeImage` would refuse only afterwards. */
export async function checkBeforeReading(files: FileView[]): Promise<void> {
  if (files.reduce((sum, { size }) => sum + size, 0) <= cheapToRead) return;
  await largestHeader(files);
  files.forEach(checkFileSize);
}
