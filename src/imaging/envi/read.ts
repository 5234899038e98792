// An ENVI header with the files beside it that may be its data.
import { basename } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { byteLengthOf, unpack } from '../decoders/raw.ts';
import { corrupt, ImageError, truncated } from '../errors.ts';
import { type FileView, type Header, type Image, type ImageFile, metadataIn } from '../image.ts';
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

/** Spare bytes are refused too: they are all that shows a wrong width, type or offset. */
function checkSize(headerName: string, envi: EnviHeader, { name, size }: Sized): void {
  const expected = sizeDescribed(envi);
  if (size === expected) return;
  const { header, offset } = envi;
  const layout = `${describeShape(header)}, ${header.type}${offset ? `, after an offset of ${offset.toLocaleString('en')}` : ''}`;
  const finding = `${name} holds ${size.toLocaleString('en')} bytes, but ${basename(headerName)} describes ${expected.toLocaleString('en')} (${layout})`;
  if (size < expected) throw truncated(finding);
  throw new ImageError('mismatch', `${finding}. Check its samples, lines, bands, data type and header offset.`);
}

/** Of several files with the header's name, its data is the one of the right size. */
function dataAmong<File extends Sized>(headerName: string, envi: EnviHeader, files: File[]): File {
  const [fitting, rival] = files.filter(({ size }) => envi.gzipped || size === sizeDescribed(envi));
  if (fitting && rival) {
    const finding = `${headerName} fits both ${basename(fitting.name)} and ${basename(rival.name)}`;
    throw new ImageError('mismatch', `${finding}. Name the data file instead, or move the other away.`);
  }
  const data = fitting ?? files.toSorted((a, b) => b.size - a.size)[0];
  if (!data) throw truncated(`${headerName} has no data file of the same name beside it`);
  if (!envi.gzipped) checkSize(headerName, envi, data);
  return data;
}

function gunzip(headerName: string, envi: EnviHeader, { name, bytes }: ImageFile): Uint8Array {
  let unpacked: Uint8Array;
  try {
    unpacked = gunzipSync(bytes, { maxOutputLength: sizeDescribed(envi) });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'Z_BUF_ERROR') throw truncated(`${name} ends within its compressed data`);
    throw corrupt(name, code === 'ERR_BUFFER_TOO_LARGE' ? 'it unpacks to more than its header describes' : message);
  }
  checkSize(headerName, envi, { name, size: unpacked.length });
  return unpacked;
}

export async function readEnviHeader(file: FileView, candidates: FileView[]): Promise<Header> {
  checkLength(file.name, file.size);
  const envi = parseHeader({ name: file.name, bytes: await file.read(0, file.size) });
  dataAmong(file.name, envi, candidates);
  return envi.header;
}

export function decodeEnvi(file: ImageFile, candidates: ImageFile[]): Image {
  checkLength(file.name, file.bytes.length);
  const envi = parseHeader(file);
  const sized = candidates.map((candidate) => ({ ...candidate, size: candidate.bytes.length }));
  const data = dataAmong(file.name, envi, sized);
  const bytes = envi.gzipped ? gunzip(file.name, envi, data) : data.bytes;
  return { ...metadataIn(envi.header), data: unpack(bytes.subarray(envi.offset), envi.header, envi.layout) };
}
