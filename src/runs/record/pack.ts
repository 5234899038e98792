// Gathers a record's small chunks into compressed packs, since a feed writes about one file for each frame.
import { posix } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import pMap, { pMapIterable } from 'p-map';
import { byKey, type Chunk, filesOfHour, hoursOf, isPack, linesOf, packOf } from './chunks.ts';
import type { Run } from './run-file.ts';

// A reader unpacks a whole pack to get at any of its chunks.
const textPerPack = 2_000_000;
const filesAtOnce = 16;
const ownChunksPerPack = 50;
// A reader that has listed an hour's folders must still find the chunks of those, or else their pack.
const packedAfterMs = 1000;

/** The pack is in the store before its chunks go, and readers bear a chunk that is in both places. */
async function replaceByPack({ store }: Run, hour: string, chunks: Chunk[]): Promise<number> {
  if (chunks.length < 2 && (chunks[0]?.text.length ?? 0) < textPerPack) return 0;
  const { key, text } = packOf(hour, chunks);
  await store.put(key, await promisify(gzip)(text), 'application/gzip');
  await pMap(chunks, ({ file }) => store.delete(file), { concurrency: filesAtOnce });
  const minutes = new Set(chunks.map(({ file }) => file.slice(0, file.lastIndexOf('/'))));
  for (const minute of minutes) await store.removeEmptyFolder(minute);
  return chunks.length;
}

/** Gives how many chunks it packed. Safe beside writers and readers, to kill, and to run twice at once. */
export async function packRecord(run: Run): Promise<number> {
  const read = async ({ file }: { file: string }) => ({ file, bytes: await run.store.get(file) });
  let packed = 0;
  for (const hour of await hoursOf(run)) {
    const loose = (await filesOfHour(run, hour)).filter(({ file }) => !isPack(file));
    let chunks: Chunk[] = [];
    let size = 0;
    for await (const { file, bytes } of pMapIterable(loose, read, { concurrency: filesAtOnce })) {
      if (!bytes) continue;
      const chunk = { key: file, file, text: bytes.toString() };
      // Damage is refused here, where it costs one chunk and not a pack.
      linesOf(run, chunk);
      chunks.push(chunk);
      size += bytes.length;
      if (size < textPerPack) continue;
      packed += await replaceByPack(run, hour, chunks);
      [chunks, size] = [[], 0];
    }
    packed += await replaceByPack(run, hour, chunks);
  }
  return packed;
}

/** Packs one writer's chunks from memory, as they come. Those that it fails to pack stay, for a prune. */
export class OwnChunks {
  readonly #run: Run;
  readonly #loose: (Chunk & { writtenAt: number })[] = [];
  #packing?: Promise<unknown>;

  constructor(run: Run) {
    this.#run = run;
  }

  /** For a chunk that is in the store. */
  add(key: string, text: string): void {
    const now = performance.now();
    const due = this.#loose.filter(({ writtenAt }) => writtenAt < now - packedAfterMs);
    this.#loose.push({ key, file: key, text, writtenAt: now });
    const size = due.reduce((sum, chunk) => sum + chunk.text.length, 0);
    if (due.length < ownChunksPerPack && size < textPerPack) return;
    this.#packing ??= this.#pack(due.length).finally(() => (this.#packing = undefined));
  }

  async packAll(): Promise<void> {
    await this.#packing;
    await this.#pack(this.#loose.length);
  }

  async #pack(count: number): Promise<void> {
    const chunks = this.#loose.splice(0, count).sort(byKey);
    const hourOf = ({ key }: Chunk) => posix.dirname(posix.dirname(key));
    for (const hour of new Set(chunks.map(hourOf))) {
      const ofHour = chunks.filter((chunk) => hourOf(chunk) === hour);
      await replaceByPack(this.#run, hour, ofHour).catch(() => {});
    }
  }
}
