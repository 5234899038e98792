// What a file's last bytes say of whether it is whole.
import { open } from 'node:fs/promises';
import { addressOf, type SeenFile } from './seen.ts';

/** `sealed`: its format's closing mark. `blank`: zeros, as in a file that was given its size before it was filled. */
export type Ending = 'sealed' | 'blank' | 'unknown';

const tailLength = 128;
const seals = [
  { name: /\.png$/i, mark: Buffer.from('IEND\xae\x42\x60\x82', 'latin1') },
  { name: /\.(jpe?g|jpe|jfif)$/i, mark: Buffer.from([0xff, 0xd9]) },
];

async function readTail(path: string, size: number): Promise<Buffer> {
  const tail = Buffer.alloc(Math.min(size, tailLength));
  const handle = await open(path);
  await handle.read(tail, 0, tail.length, size - tail.length).finally(() => handle.close());
  return tail;
}

export async function endingOf(file: SeenFile): Promise<Ending> {
  // Whatever keeps it from being read is for the worker to report.
  const tail = await readTail(addressOf(file), file.size).catch(() => undefined);
  if (!tail?.length) return 'unknown';
  const seal = seals.find(({ name }) => name.test(file.name));
  if (seal) return tail.subarray(-seal.mark.length).equals(seal.mark) ? 'sealed' : 'unknown';
  return tail.some((byte) => byte !== 0) ? 'unknown' : 'blank';
}
