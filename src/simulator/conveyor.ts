import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { encodePng } from '../imaging/encode.ts';
import { truthSuffix } from '../imaging/naming.ts';
import { encodeTiff } from '../imaging/tiff/write.ts';
import { type SimulatedFrame, type FrameOptions, simulateFrame } from './frame.ts';

export interface ConveyorOptions extends FrameOptions {
  /** How many frames, from `index` on. May be `Infinity`. */
  count: number;
  /** Frames a second. Default: as fast as they can be made. */
  rate?: number;
  signal?: AbortSignal;
  /** Default: each frame has fruit of its own. */
  frameAt?: (index: number) => SimulatedFrame;
}

export const frameStem = (index: number) => `frame-${String(index).padStart(6, '0')}`;

/** Writes under a hidden name, and gives the step that puts the whole file in place. */
export async function stage(folder: string, name: string, bytes: Uint8Array): Promise<() => Promise<void>> {
  const hidden = join(folder, `.${name}.${process.pid}`);
  await writeFile(hidden, bytes);
  return () => rename(hidden, join(folder, name));
}

export function encodeFrame(stem: string, image: SimulatedFrame['image']): { name: string; bytes: Uint8Array } {
  return image.data instanceof Uint8Array
    ? { name: `${stem}.png`, bytes: encodePng(image) }
    : { name: `${stem}.tif`, bytes: encodeTiff(image, { compress: false }) };
}

/** Writes frames into `folder` and their true masks into its `truth`, and yields each frame's path once it is there. */
export async function* simulateConveyor(folder: string, options: ConveyorOptions): AsyncGenerator<string> {
  const { count, rate = Infinity, index: first = 1, signal } = options;
  const truthFolder = join(folder, 'truth');
  await mkdir(truthFolder, { recursive: true });
  let start: number | undefined;
  for (let made = 0; made < count && !signal?.aborted; made++) {
    const stem = frameStem(first + made);
    const { image, truth } = options.frameAt?.(first + made) ?? simulateFrame({ ...options, index: first + made });
    const { name, bytes } = encodeFrame(stem, image);
    const placeTruth = await stage(truthFolder, stem + truthSuffix, encodePng({ ...image, bands: 1, data: truth }));
    const placeFrame = await stage(folder, name, bytes);
    start ??= performance.now();
    const early = start + (made * 1000) / rate - performance.now();
    // An abort only cuts the wait short, so that no hidden file is left.
    if (early > 0) await sleep(early, undefined, { signal }).catch(() => {});
    await placeTruth();
    await placeFrame();
    yield join(folder, name);
  }
}
