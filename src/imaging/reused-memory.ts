// Filling fresh memory takes several times as long as reading a cached file, so a large file's is kept for the next.
import { open, readFile } from 'node:fs/promises';
import type { FileView, Image, ImageFile } from './image.ts';

const [leastBytes, mostBytes] = [2 ** 22, 2 ** 28];
const keptMs = 1000;

let spare: ArrayBufferLike | undefined;
let expiry: NodeJS.Timeout | undefined;

const isWorthKeeping = (bytes: number) => bytes >= leastBytes && bytes <= mostBytes;

function takeMemory(size: number): Uint8Array {
  const memory = spare;
  spare = undefined;
  const fits = memory && memory.byteLength >= size && memory.byteLength <= 2 * size;
  return fits ? new Uint8Array(memory, 0, size) : Buffer.allocUnsafeSlow(size);
}

export async function readWhole({ name, size }: FileView): Promise<ImageFile> {
  if (!isWorthKeeping(size)) return { name, bytes: await readFile(name) };
  const bytes = takeMemory(size);
  const file = await open(name);
  try {
    for (let length = 0; ; ) {
      const { bytesRead } = await file.read(bytes, length, size - length);
      length += bytesRead;
      if (bytesRead === 0 || length === size) return { name, bytes: bytes.subarray(0, length) };
    }
  } finally {
    await file.close();
  }
}

/** Takes back the memory of files that have been decoded, unless the image lies in it. */
export function release(files: ImageFile[], image: Image): void {
  const memories = files.map(({ bytes }) => bytes.buffer);
  spare = memories.find((memory) => isWorthKeeping(memory.byteLength) && memory !== image.data.buffer) ?? spare;
  clearTimeout(expiry);
  expiry = spare && setTimeout(() => (spare = undefined), keptMs).unref();
}
