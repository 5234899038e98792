// Reads the chunks of a run's record in order, whether each is a file of its own or lies in a pack.
import { gunzipSync } from 'node:zlib';
import { pMapIterable } from 'p-map';
import { commandFor } from '../reports/commands.ts';
import { type RecordLine, recordFolder, recordVersion } from './record.ts';
import type { Run } from './run-file.ts';

export interface Chunk {
  /** Packing leaves it as it is, and chunks are ordered by it. */
  key: string;
  /** The key of the file that holds it: its own, or a pack's. */
  file: string;
  text: string;
}

export interface ChunkRange {
  /** Only chunks whose keys sort after this. */
  after?: string;
  /** Tells the files and chunks that need not be read. */
  isKnown?: (key: string) => boolean;
  /** Hears of each file that is read, even a pack whose chunks are all known. */
  onFile?: (key: string) => void;
}

export class DamagedRecord extends SyntaxError {
  readonly file: string;

  constructor(run: Run, file: string) {
    const remedy = `Rebuild it from the frames' own files: ${commandFor('runs rebuild', run)}`;
    super(`${run.store.addressOf(file)} is damaged: it is not a record of version ${recordVersion}. ${remedy}`);
    this.file = file;
  }
}

const readsAtOnce = 16;
// Hidden files are others', such as the `._NAME` that macOS leaves beside each file on a share.
const chunkName = /\/[^./][^/]*\.jsonl$/;
const packName = /\/[^./][^/]*\.jsonl\.from-([^/]+)\.gz$/;
const packedChunkHeading = /^\{"chunk":(".+")\}\n/m;

/** A pack is named for its last chunk, so that a listing from any of its chunks on finds it, and then for its first. */
export function packOf(hour: string, chunks: Chunk[]): { key: string; text: string } {
  const names = chunks.map(({ key }) => key.slice(hour.length + 1));
  return {
    key: `${hour}/${names.at(-1)}.from-${names[0]?.replace('/', '_')}.gz`,
    text: chunks.map(({ text }, at) => `${JSON.stringify({ chunk: names[at] })}\n${text.trimEnd()}\n`).join(''),
  };
}

export const isPack = (file: string) => packName.test(file);

function chunksIn(run: Run, hour: string, file: string, bytes: Buffer): Chunk[] {
  if (!isPack(file)) return [{ key: file, file, text: bytes.toString() }];
  try {
    const [start, ...parts] = gunzipSync(bytes).toString().split(packedChunkHeading);
    if (start !== '' || parts.length === 0) throw new SyntaxError('No heading');
    return Array.from({ length: parts.length / 2 }, (_, at) => ({
      key: `${hour}/${JSON.parse(parts[2 * at] as string) as string}`,
      file,
      text: parts[2 * at + 1] as string,
    }));
  } catch {
    throw new DamagedRecord(run, file);
  }
}

export const byKey = (a: { key: string }, b: { key: string }) => (a.key < b.key ? -1 : Number(a.key > b.key));

/** The record's files in an hour's folder, each with the key of its first chunk, in the order of those. */
export async function filesOfHour({ store }: Run, hour: string, after = '') {
  const files: { file: string; key: string }[] = [];
  for await (const file of store.list(hour, after.startsWith(`${hour}/`) ? after : '')) {
    const first = packName.exec(file)?.[1];
    if (first) files.push({ file, key: `${hour}/${first.replace('_', '/')}` });
    else if (chunkName.test(file)) files.push({ file, key: file });
  }
  return files.sort(byKey);
}

/** The folders of the record's hours, oldest first. */
export async function hoursOf({ store, name }: Run): Promise<string[]> {
  const record = recordFolder(name);
  return (await store.folders(record)).sort().map((hour) => `${record}/${hour}`);
}

/** Each chunk comes once, though a prune may pack it meanwhile, or may have been killed with it in two places. */
async function* chunksOfHour(run: Run, hour: string, range: ChunkRange, gone: string[] = []): AsyncGenerator<Chunk> {
  const { isKnown } = range;
  let { after = '' } = range;
  const listed = await filesOfHour(run, hour, after);
  const files = listed.filter(({ file }) => !isKnown?.(file) && !gone.includes(file));
  const read = async ({ file }: { file: string }, at: number) => ({ file, at, bytes: await run.store.get(file) });
  let held: Chunk[] = [];
  for await (const { file, at, bytes } of pMapIterable(files, read, { concurrency: readsAtOnce })) {
    if (!bytes) return yield* chunksOfHour(run, hour, { ...range, after }, [...gone, file]);
    range.onFile?.(file);
    held = held.concat(chunksIn(run, hour, file, bytes)).sort(byKey);
    // A chunk that was written late can belong among those of a pack.
    const next = files[at + 1]?.key;
    const notDue = next === undefined ? -1 : held.findIndex(({ key }) => key > next);
    for (const chunk of held.splice(0, notDue < 0 ? held.length : notDue)) {
      if (chunk.key <= after || isKnown?.(chunk.key)) continue;
      after = chunk.key;
      yield chunk;
    }
  }
}

export async function* readChunks(run: Run, range: ChunkRange = {}): AsyncGenerator<Chunk> {
  const { after = '' } = range;
  for (const hour of await hoursOf(run)) {
    if (hour > after || after.startsWith(`${hour}/`)) yield* chunksOfHour(run, hour, range);
  }
}

/** Nothing for text that is no line of a record. */
export function parseLine(text: string): (RecordLine & { version?: number }) | undefined {
  try {
    const line: unknown = JSON.parse(text);
    return line && typeof line === 'object' ? line : undefined;
  } catch {
    return undefined;
  }
}

export function linesOf(run: Run, { file, text }: Chunk): RecordLine[] {
  const [heading, ...lines] = text.trimEnd().split('\n').map(parseLine);
  const version = heading?.version ?? 0;
  if (version > recordVersion) {
    const found = `${run.store.addressOf(file)} is not a record of version ${recordVersion}`;
    throw new RangeError(`${found}, but of version ${version}. Read it with the newer segline that wrote it.`);
  }
  if (version !== recordVersion || lines.includes(undefined)) throw new DamagedRecord(run, file);
  return lines as RecordLine[];
}

// A frame takes about this much of a record, and a tenth of it in a pack.
const bytesPerFrame = 700;

/** The time from which the record holds about so many frames, in milliseconds since 1970. Nothing if it has fewer. */
export async function startOfLatest(run: Run, frames: number): Promise<number | undefined> {
  let bytes = 0;
  for (const hour of (await hoursOf(run)).reverse()) {
    const files = (await filesOfHour(run, hour)).reverse();
    // The chunks of one hour are much alike, so a few give the size of all.
    const step = Math.ceil(files.length / 50);
    for (let at = 0; at < files.length; at += step) {
      const { file, key } = files[at] as { file: string; key: string };
      bytes += step * ((await run.store.get(file))?.length ?? 0) * (isPack(file) ? 10 : 1);
      if (bytes > frames * bytesPerFrame)
        return Date.parse(`${key.slice(hour.length - 13, hour.length + 3).replace('/', ':')}Z`);
    }
  }
  return undefined;
}
