// Finds which blocks of a record speak of the same frames, in 16 MB of memory however long the record is.
import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const bucketCount = 256;
const notesPerBucket = 8192;
const bytesPerBucket = notesPerBucket * Float64Array.BYTES_PER_ELEMENT;
// A note is one double: 32 bits of a key's hash, and below them the block's number.
const mostBlocks = 2 ** 21;

/** It loses its name at once, so not even a kill leaves it behind. */
function openScratchFile(): number {
  const path = join(tmpdir(), `segline-${randomUUID()}`);
  const descriptor = openSync(path, 'ax+', 0o600);
  rmSync(path);
  return descriptor;
}

/** Keys are told apart by 40 bits of hash, so two blocks are now and then linked for nothing, and never missed. */
export class BlockLinks {
  readonly #notes = new Float64Array(bucketCount * notesPerBucket);
  readonly #counts = new Uint32Array(bucketCount);
  /** Where full buckets go. A record of under two million frames needs none. */
  #scratch?: number;
  /** Which bucket each part of that file came from. */
  readonly #spilt: number[] = [];

  /** `keys` are the ids and inputs that the block names. */
  add(block: number, keys: Iterable<string>): void {
    for (const key of keys) {
      let first = 0x811c9dc5;
      let second = 0;
      for (let at = 0; at < key.length; at++) {
        const code = key.charCodeAt(at);
        first = Math.imul(first ^ code, 0x01000193);
        second = Math.imul(second + code, 0x9e3779b1);
      }
      const bucket = second >>> 24;
      const count = this.#counts[bucket] as number;
      this.#notes[bucket * notesPerBucket + count] = (first >>> 0) * mostBlocks + block;
      this.#counts[bucket] = count + 1;
      if (count + 1 === notesPerBucket) this.#spill(bucket);
    }
  }

  /** Calls `onLink` with each pair of blocks that share a key, once or more. */
  findLinks(onLink: (first: number, second: number) => void): void {
    for (let bucket = 0; bucket < bucketCount; bucket++) {
      const notes = this.#allIn(bucket).sort();
      for (let start = 0, at = 1; at < notes.length; at++) {
        const note = notes[at] as number;
        if (Math.floor(note / mostBlocks) !== Math.floor((notes[start] as number) / mostBlocks)) start = at;
        for (let other = start; other < at; other++) onLink((notes[other] as number) % mostBlocks, note % mostBlocks);
      }
    }
  }

  close(): void {
    if (this.#scratch !== undefined) closeSync(this.#scratch);
  }

  #spill(bucket: number): void {
    this.#scratch ??= openScratchFile();
    appendFileSync(this.#scratch, Buffer.from(this.#notes.buffer, bucket * bytesPerBucket, bytesPerBucket));
    this.#spilt.push(bucket);
    this.#counts[bucket] = 0;
  }

  #allIn(bucket: number): Float64Array {
    const parts = this.#spilt.flatMap((from, part) => (from === bucket ? part : []));
    const held = this.#notes.subarray(bucket * notesPerBucket).subarray(0, this.#counts[bucket]);
    const notes = new Float64Array(parts.length * notesPerBucket + held.length);
    for (const [at, part] of parts.entries()) {
      readSync(this.#scratch as number, notes, at * bytesPerBucket, bytesPerBucket, part * bytesPerBucket);
    }
    notes.set(held, parts.length * notesPerBucket);
    return notes;
  }
}
