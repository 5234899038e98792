import { createHash } from 'node:crypto';
import {
  closeSync,
  constants,
  createReadStream,
  fstatSync,
  openSync,
  readFileSync,
  type Stats,
  statSync,
} from 'node:fs';
import { open, realpath } from 'node:fs/promises';
import { codeOf, FrameError, messageOf } from '../../contracts/errors.ts';
import type { InputFile } from '../../contracts/frame.ts';
import { childOf } from '../address.ts';
import { entriesOf, inspect, onDisk } from './disk.ts';
import { type Folder, type Source, superseded } from './source.ts';

export const versionFrom = ({ size, mtimeMs }: Stats) => `${size}-${Math.floor(mtimeMs)}`;

/** A version without the digest that may follow its `+`. */
export const sizeAndTime = (version: string) => version.split('+', 1)[0] as string;

const newDigest = () => createHash('sha256');
const digestLength = 16;

/** A version that tells the file's contents too, for where size and time may be those of another file. */
export async function withDigest({ address, version }: InputFile): Promise<InputFile> {
  const digest = newDigest();
  for await (const piece of createReadStream(onDisk(address), { highWaterMark: 2 ** 20 }))
    digest.update(piece as Buffer);
  return { address, version: `${sizeAndTime(version)}+${digest.digest('hex').slice(0, digestLength)}` };
}

async function readFolder(address: string): Promise<Folder & { folders: string[] }> {
  const entries = await entriesOf(address).catch(() => undefined);
  const files: Folder['files'] = new Map();
  const folders: string[] = [];
  for (const entry of entries ?? []) {
    const target = entry.isSymbolicLink() ? await inspect(childOf(address, entry.name)) : entry;
    if (target?.isDirectory()) folders.push(childOf(address, entry.name));
    else files.set(entry.name, undefined);
  }
  return { address, files, folders, unreadable: !entries };
}

async function* walk(root: string, enter: (folder: string) => boolean): AsyncIterable<Folder> {
  // Links can lead to one folder twice, or in a circle.
  const visited = new Set<string>();
  const ahead = [root];
  for (let address = ahead.pop(); address !== undefined; address = ahead.pop()) {
    const real = await realpath(onDisk(address), 'latin1').catch(() => address);
    if (visited.has(real)) continue;
    visited.add(real);
    const folder = await readFolder(address);
    yield folder;
    for (const below of folder.folders.filter(enter).reverse()) ahead.push(below);
  }
}

function explain(error: unknown, { address, version }: InputFile): FrameError {
  if (error instanceof FrameError) return error;
  if (codeOf(error) !== 'ENOENT') return new FrameError('unreadable', `${address} cannot be read: ${messageOf(error)}`);
  if (!version) return new FrameError('gone', `${address} does not exist.`);
  return new FrameError('gone', `${address} was deleted or moved before it was read.`);
}

const notAFile = (stats: Stats) =>
  new Error(
    stats.isDirectory()
      ? 'it is a folder that could not be listed. Check its permissions.'
      : 'it is not a regular file',
  );

/** Blocks, since only a pool process calls it for frames, and that has nothing else to do. */
function readVersion({ address, version }: InputFile): Buffer {
  const [expected, digest] = version.split('+');
  // Without the second flag, opening a named pipe would wait for a writer.
  const descriptor = openSync(onDisk(address), constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const before = fstatSync(descriptor);
    if (!before.isFile()) throw notAFile(before);
    if (versionFrom(before) !== expected) throw superseded(address);
    const bytes = readFileSync(descriptor);
    if (versionFrom(fstatSync(descriptor)) !== expected) throw superseded(address);
    if (digest && !newDigest().update(bytes).digest('hex').startsWith(digest)) throw superseded(address);
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

async function readPiece(address: string, offset: number, length: number): Promise<Buffer> {
  const handle = await open(onDisk(address));
  const { buffer, bytesRead } = await handle
    .read(Buffer.alloc(length), 0, length, offset)
    .finally(() => handle.close());
  return buffer.subarray(0, bytesRead);
}

async function view(file: InputFile): ReturnType<Source['view']> {
  const fail = (error: unknown) => Promise.reject(explain(error, file));
  let stats: Stats;
  try {
    // Every frame comes through here, and a turn in the thread pool takes longer than the call.
    stats = statSync(onDisk(file.address));
  } catch (error) {
    return fail(error);
  }
  if (!stats.isFile()) return fail(notAFile(stats));
  if (versionFrom(stats) !== sizeAndTime(file.version)) throw superseded(file.address);
  return { size: stats.size, read: (offset, length) => readPiece(file.address, offset, length).catch(fail) };
}

export const fileSource: Source = {
  async kindOf(address) {
    const stats = await inspect(address);
    if (!stats) return 'missing';
    return stats.isDirectory() ? 'folder' : 'file';
  },
  async versionOf(address) {
    const stats = await inspect(address);
    return stats ? versionFrom(stats) : '';
  },
  readFolder,
  walk,
  view,
  async read(file) {
    try {
      return readVersion(file);
    } catch (error) {
      throw explain(error, file);
    }
  },
};
