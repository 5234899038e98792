// From a capture's files, in the order that `findCaptures` gives them, to its image or its header.
import { decoderFor, signatureLength } from './formats.ts';
import type { FileView, Header, Image, ImageFile } from './image.ts';

/** Throws an `ImageError` for a bad file. */
export async function decodeImage(files: ImageFile[]): Promise<Image> {
  const file = files[0] as ImageFile;
  return (await decoderFor(file.name, file.bytes)).decode(file);
}

/** What `decodeImage` would give, from as little of the files as tells it. */
export async function decodeHeader(files: FileView[]): Promise<Header> {
  const file = files[0] as FileView;
  return (await decoderFor(file.name, await file.read(0, signatureLength))).readHeader(file);
}
