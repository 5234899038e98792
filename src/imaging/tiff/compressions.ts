// Each compression, and what expands it. geotiff's own decoders are slow, and its LZW can abort the process.
import { promisify } from 'node:util';
import { constants, inflate, inflateSync } from 'node:zlib';
import { ImageError } from '../errors.ts';
import { scratchOf } from '../scratch.ts';

export interface Compression {
  name: string;
  /** Whether the `Predictor` tag applies. */
  predicts?: boolean;
  /** May be started for several blocks at once. Throws for damaged bytes, and where they hold more than `room`. */
  expandAhead?(packed: Uint8Array, room: number): Uint8Array | Promise<Uint8Array>;
  /** The same, but into the scratch memory, so one block at a time. */
  expand?(packed: Uint8Array, room: number): Uint8Array;
  /** Where whole pages go to libtiff, within sharp: the one depth that it reads. */
  libtiffBits?: number;
}

/** What a kernel may write past the room that it is given. */
const overrunBytes = 8192;
/** Below this, handing a block to another thread costs more than it saves. */
const threadedBytes = 2 ** 15;
const inflateOnThread = promisify(inflate);

function expandByKernel(kernel: 'expandLzw' | 'expandPackBits', packed: Uint8Array, room: number): Uint8Array {
  const { kernels, memory, start } = scratchOf(room + overrunBytes + packed.length + 16);
  const source = start + room + overrunBytes;
  memory.set(packed, source);
  const length = kernels[kernel](source, packed.length, start, room + 1);
  if (length < 0) throw new Error('it holds a code that was never defined');
  if (length > room) throw new Error('it holds more than its tags describe');
  return memory.subarray(start, start + length);
}

function inflateBlock(packed: Uint8Array, room: number): Uint8Array | Promise<Uint8Array> {
  const options = { chunkSize: Math.max(room, constants.Z_MIN_CHUNK), maxOutputLength: room };
  return room < threadedBytes ? inflateSync(packed, options) : inflateOnThread(packed, options);
}

async function expandZstandard(packed: Uint8Array, room: number): Promise<Uint8Array> {
  // The decoder does not notice when its 2 GiB of memory run out.
  if (packed.length + room > 2 ** 30) throw new Error('it is over 1 GiB');
  const decoder = new (await import('zstddec')).ZSTDDecoder();
  await decoder.init();
  return decoder.decode(packed, room);
}

export const uncompressed: Compression = { name: 'uncompressed' };
const deflate: Compression = { name: 'deflate', predicts: true, expandAhead: inflateBlock };

const compressions: Record<number, Compression> = {
  1: uncompressed,
  2: { name: 'CCITT run-length', libtiffBits: 1 },
  3: { name: 'CCITT group 3', libtiffBits: 1 },
  4: { name: 'CCITT group 4', libtiffBits: 1 },
  5: { name: 'LZW', predicts: true, expand: (packed, room) => expandByKernel('expandLzw', packed, room) },
  7: { name: 'JPEG', libtiffBits: 8 },
  8: deflate,
  32773: { name: 'PackBits', predicts: true, expand: (packed, room) => expandByKernel('expandPackBits', packed, room) },
  32946: deflate,
  50000: { name: 'Zstandard', predicts: true, expandAhead: expandZstandard },
  50001: { name: 'WebP', libtiffBits: 8 },
};

const unread: Record<number, string> = {
  6: 'old-style JPEG',
  34712: 'JPEG 2000',
  34887: 'LERC',
  34925: 'LZMA',
  50002: 'JPEG XL',
  52546: 'JPEG XL',
};

export function compressionOf(name: string, code: number): Compression {
  const compression = compressions[code];
  if (compression) return compression;
  throw new ImageError(
    'unsupported',
    `${name} is compressed with ${unread[code] ?? `method ${code}`}, which segline does not read. Save it with deflate or LZW.`,
  );
}
