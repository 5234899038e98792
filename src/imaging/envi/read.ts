// An ENVI header with the files beside it that may be its data.
import { basename } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { byteLengthOf, unpack } from '../decoders/raw.ts';
import { corrupt, ImageError, truncated } from '../errors.ts';
import { type FileView, type Image, type ImageFile, joinNotes, metadataIn, type StoredHeader } from '../image.ts';
import { describeShape } from '../limits.ts';
import { type EnviHeader, parseHeader } from './header.ts';

type Sized = Pick<FileView, 'name' | 'size'>;

const longestHeader = 2 ** 22;

function checkLength(name: string, size: number): void {
  if (size <= longestHeader) return;
  throw new ImageError(
    'too-large',
    `${name} holds ${size.toLocaleString('en')} bytes, over the limit of 4 MiB for an ENVI header.`,
  );
}

const sizeDescribed = ({ header, offset }: EnviHeader) => offset + byteLengthOf(header);

const lineBytes = ({ header }: EnviHeader) => byteLengthOf({ ...header, height: 1 });

function wrongSize(headerName: string, envi: EnviHeader, { name, size }: Sized): ImageError {
  const expected = sizeDescribed(envi);
  const { header, offset } = envi;
  const layout = `${describeShape(header)}, ${header.type}${offset ? `, after an offset of ${offset.toLocaleString('en')}` : ''}`;
  const finding = `${name} holds ${size.toLocaleString('en')} bytes, but ${basename(headerName)} describes ${expected.toLocaleString('en')} (${layout})`;
  if (size < expected) return truncated(finding);
  return new ImageError('mismatch', `${finding}. Check its samples, lines, bands, data type and header offset.`);
}

/** Under a line of spare bytes is padding. More is refused, since nothing else shows a wrong size or type. */
const fits = (envi: EnviHeader, size: number) =>
  size >= sizeDescribed(envi) && size < sizeDescribed(envi) + lineBytes(envi);

/** Of several files with the header's name, its data is the one of the right size. */
function dataAmong<File extends Sized>(headerName: string, envi: EnviHeader, files: File[]): File {
  const exact = files.filter(({ size }) => envi.gzipped || size === sizeDescribed(envi));
  const [fitting, other] = exact.length > 0 ? exact : files.filter(({ size }) => fits(envi, size));
  if (fitting && other) {
    const finding = `${headerName} fits both ${basename(fitting.name)} and ${basename(other.name)}`;
    throw new ImageError('mismatch', `${finding}. Name the data file instead, or move the other away.`);
  }
  if (fitting) return fitting;
  const [largest] = files.toSorted((a, b) => b.size - a.size);
  throw largest
    ? wrongSize(headerName, envi, largest)
    : truncated(`${headerName} has no data file of the same name beside it`);
}

/** Whether spare bytes are readings that just fill further columns or bands, so that the header is what is wrong. */
function fillsLargerImage({ header }: EnviHeader, spare: Uint8Array): boolean {
  const steps = [byteLengthOf({ ...header, width: 1 }), byteLengthOf({ ...header, bands: 1 })];
  return steps.some((step) => spare.length % step === 0) && spare.some((byte) => byte !== spare[0]);
}

function gunzip(envi: EnviHeader, { name, bytes }: ImageFile): Uint8Array {
  try {
    return gunzipSync(bytes, { maxOutputLength: sizeDescribed(envi) + lineBytes(envi) });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'Z_BUF_ERROR') throw truncated(`${name} ends within its compressed data`);
    throw corrupt(name, code === 'ERR_BUFFER_TOO_LARGE' ? 'it unpacks to more than its header describes' : message);
  }
}

export async function readEnviHeader(file: FileView, candidates: FileView[]): Promise<StoredHeader> {
  checkLength(file.name, file.size);
  const envi = parseHeader({ name: file.name, bytes: await file.read(0, file.size) }, candidates);
  dataAmong(file.name, envi, candidates);
  return envi.header;
}

export function decodeEnvi(file: ImageFile, candidates: ImageFile[]): Image {
  checkLength(file.name, file.bytes.length);
  const envi = parseHeader(file, candidates);
  const sized = candidates.map((candidate) => ({ ...candidate, size: candidate.bytes.length }));
  const data = dataAmong(file.name, envi, sized);
  const bytes = envi.gzipped ? gunzip(envi, data) : data.bytes;
  const { header, offset, layout } = envi;
  const spare = bytes.subarray(sizeDescribed(envi));
  if (!fits(envi, bytes.length) || fillsLargerImage(envi, spare)) {
    throw wrongSize(file.name, envi, { name: data.name, size: bytes.length });
  }
  const padding =
    spare.length > 0 &&
    `The data file's last ${spare.length} bytes are past what its header describes, and were not read.`;
  const samples = unpack(bytes.subarray(offset, sizeDescribed(envi)), header, layout);
  return { ...metadataIn(header), data: samples, notes: joinNotes(header.notes, padding) };
}
