// From the body of a post to a frame whose input lies in the store.
import { createHash, randomUUID } from 'node:crypto';
import { largestHeader } from '../../imaging/decode.ts';
import { memorySet } from '../../pipeline/memory-files.ts';
import type { Run } from '../../runs/record/run-file.ts';
import { codeOf, messageOf } from '../../shared/contracts/errors.ts';
import { type Frame, hashOf, readablePath, type Tags } from '../../shared/contracts/frame.ts';
import { Refusal } from './posted.ts';

const mebibyte = 2 ** 20;
const largestBytes = 128 * mebibyte;
const mostHeldBytes = 256 * mebibyte;

/** A picture in memory. `release` gives its room to other posts, and may be repeated. */
export interface HeldPicture {
  bytes: Uint8Array;
  release(): void;
}

export interface PostedPicture extends HeldPicture {
  name: string;
  tags: Tags;
  receivedAt: string;
  /** The client's own name for this post, which it repeats when it tries again. */
  key?: string;
}

const tooLarge = () =>
  new Refusal(
    413,
    'too-large',
    `A picture may hold ${largestBytes / mebibyte} MiB. Write a larger one to the feed's folder.`,
  );

/** Bounds the memory of all pictures that are on their way to the store. */
export class PictureRoom {
  #heldBytes = 0;

  /** Only bytes that have come take room, so a client that stalls keeps no other out. */
  async read(body: AsyncIterable<Uint8Array>, declaredBytes: number): Promise<HeldPicture> {
    if (declaredBytes > largestBytes) throw tooLarge();
    const chunks: Uint8Array[] = [];
    let size = 0;
    const release = () => {
      this.#heldBytes -= size;
      size = 0;
    };
    try {
      for await (const chunk of body) {
        chunks.push(chunk);
        size += chunk.length;
        this.#heldBytes += chunk.length;
        if (size > largestBytes) throw tooLarge();
        if (this.#heldBytes > mostHeldBytes)
          throw new Refusal(503, 'full', 'Too many pictures are on their way. Post it again later.');
      }
    } catch (error) {
      release();
      throw error instanceof Refusal ? error : new Refusal(400, 'truncated', 'The body broke off.');
    }
    return { bytes: Buffer.concat(chunks.splice(0)), release };
  }
}

/** Refuses what its header shows to be no picture, too large or cut short. */
export async function requirePicture({ name, bytes }: PostedPicture): Promise<void> {
  const advice = "Post the file's own bytes as the body, not a form or JSON.";
  const header = await largestHeader(await memorySet([{ name, bytes }], '').open()).catch((error: unknown) => {
    const code = codeOf(error) ?? 'corrupt';
    throw new Refusal(
      code === 'too-large' ? 413 : 400,
      code,
      `${messageOf(error)}${code === 'unsupported' ? ` ${advice}` : ''}`,
    );
  });
  if (bytes.length >= (header.fileBytes ?? 0)) return;
  throw new Refusal(
    400,
    'truncated',
    `${name} holds ${bytes.length} bytes, but its header describes ${header.fileBytes}.`,
  );
}

/** Each post is a new frame, unless it repeats both the key and the bytes of another. */
export function frameOfPicture(run: Run, folder: string, { name, tags, receivedAt, bytes, key }: PostedPicture): Frame {
  const identity = key === undefined ? randomUUID() : [folder, key, createHash('sha256').update(bytes).digest('hex')];
  const id = `f${hashOf(identity, 16)}`;
  const path = `images/${receivedAt.slice(0, 13)}/${id}-${readablePath(name.replaceAll('/', '_'))}`;
  const input = run.store.addressOf(`${run.name}/${path}`);
  const files = [{ address: input, version: String(bytes.length) }];
  return { id, input, name, files, tags, receivedAt, posted: { folder, path } };
}
