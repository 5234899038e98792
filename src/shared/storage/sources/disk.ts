// Questions to the file system, for names that need not be UTF-8.
// In an address, each byte above 127 of such a name is a lone surrogate, from U+DC80 on.
import { isUtf8 } from 'node:buffer';
import { type Dirent, type Stats, stat } from 'node:fs';
import { opendir, readdir } from 'node:fs/promises';

const rawByte = /([\udc80-\udcff])/u;
const firstSurrogate = 0xdc00;
const bufferSize = 1024;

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

/** Node puts U+FFFD for bytes that it cannot decode, and such a name opens nothing. */
const isGarbled = (name: string) => name.includes('\ufffd');

async function garbledEntries(folder: string): Promise<Dirent[]> {
  const entries = await readdir(Buffer.from(onDisk(folder)), { withFileTypes: true, encoding: 'buffer' });
  const garbled = entries.filter(({ name }) => isGarbled(name.toString()));
  return garbled.map((entry) => Object.assign(entry, { name: nameFrom(entry.name) }) as Dirent);
}

/** In the order of their names. */
export async function entriesOf(folder: string): Promise<Dirent[]> {
  const entries = await readdir(onDisk(folder), { withFileTypes: true });
  const plain = entries.filter(({ name }) => !isGarbled(name));
  return plain.length === entries.length ? entries : [...plain, ...(await garbledEntries(folder))];
}

/** Unlike `entriesOf` it sorts nothing, and holds up no frame while it goes through a full folder. */
export async function forEachEntry(folder: string, visit: (entry: Dirent) => void): Promise<void> {
  const entries = await opendir(onDisk(folder), { bufferSize });
  let hasGarbled = false;
  try {
    for (let index = 0; ; index++) {
      // Only the read that fills the buffer waits for the disk, and a promise for each name would treble the cost.
      const entry = index % bufferSize === 0 ? await entries.read() : entries.readSync();
      if (!entry) break;
      if (isGarbled(entry.name)) hasGarbled = true;
      else visit(entry);
    }
  } finally {
    await entries.close();
  }
  if (hasGarbled) (await garbledEntries(folder)).forEach(visit);
}

/** `null` where nothing is, and `undefined` where the file system does not say. */
export const inspect = (address: string, how = stat) =>
  new Promise<Stats | null | undefined>((done) =>
    how(onDisk(address), (error, stats) =>
      done(error ? (/^(ENOENT|ENOTDIR)$/.test(error.code ?? '') ? null : undefined) : stats),
    ),
  );

/** Stays the same through a rename, and unlike an inode is not used again. */
export const identityOf = ({ ino, birthtimeMs }: Stats) => ino + birthtimeMs;
