// File names that are not UTF-8. In an address, each of their bytes above 127 is a lone surrogate, from U+DC80 on.
import { isUtf8 } from 'node:buffer';
import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';

const rawByte = /([\udc80-\udcff])/u;
const firstSurrogate = 0xdc00;

/** Node puts U+FFFD for bytes that it cannot decode, and such a name opens nothing. */
export const isGarbled = (name: string) => name.includes('\ufffd');

/** An address as the file system takes it. */
export function onDisk(address: string): string | Buffer {
  if (!rawByte.test(address)) return address;
  const bytesOf = (part: string) =>
    rawByte.test(part) ? Buffer.of(part.charCodeAt(0) - firstSurrogate) : Buffer.from(part);
  return Buffer.concat(address.split(rawByte).map(bytesOf));
}

const nameFrom = (bytes: Buffer) =>
  isUtf8(bytes)
    ? bytes.toString()
    : String.fromCharCode(...Array.from(bytes, (byte) => (byte > 127 ? firstSurrogate + byte : byte)));

/** The entries of a folder whose names a plain listing gives as garbled, under names that `onDisk` takes. */
export async function entriesNotInUtf8(folder: string): Promise<Dirent[]> {
  const entries = await readdir(Buffer.from(onDisk(folder)), { withFileTypes: true, encoding: 'buffer' });
  const garbled = entries.filter(({ name }) => isGarbled(name.toString()));
  return garbled.map((entry) => Object.assign(entry, { name: nameFrom(entry.name) }) as Dirent);
}
