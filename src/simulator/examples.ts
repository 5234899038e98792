// A folder of examples, as `teach` and `evaluate` read it.
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { encodePng } from '../imaging/encode.ts';
import { encodeFrame, frameStem, stage } from './conveyor.ts';
import { type SimulatedFrame, type FrameOptions, simulateFrame } from './frame.ts';
import { type DefectKind, defectKinds } from './scene.ts';
import { truthValues } from './surface.ts';

export const exampleKinds = ['sound', 'faulty', 'empty'] as const;

type ExampleKind = (typeof exampleKinds)[number];

/** In a faulty example one fruit has the `defects` and the `patch`. Without them, the index picks one kind of defect. */
export function simulateExample(kind: ExampleKind, options: FrameOptions = {}): SimulatedFrame {
  if (kind === 'empty') return simulateFrame({ ...options, fruit: 0 });
  if (kind === 'sound') return simulateFrame({ ...options, defects: [], patch: undefined });
  const inTurn = defectKinds[(options.index ?? 0) % defectKinds.length] as DefectKind;
  return simulateFrame({ ...options, faulty: 1, defects: options.defects ?? (options.patch ? [] : [inTurn]) });
}

async function write(folder: string, name: string, bytes: Uint8Array): Promise<void> {
  await mkdir(folder, { recursive: true });
  const place = await stage(folder, name, bytes);
  await place();
}

/** Writes `count` sound examples, and half as many faulty and empty ones. Gives how many there are of each. */
export async function simulateExamples(
  folder: string,
  options: FrameOptions & { count: number; signal?: AbortSignal },
): Promise<Record<ExampleKind, number>> {
  const written = { sound: 0, faulty: 0, empty: 0 };
  let index = options.index ?? 1;
  for (const kind of exampleKinds) {
    const count = kind === 'sound' ? options.count : options.count / 2;
    for (; written[kind] < count && !options.signal?.aborted; written[kind]++, index++) {
      const stem = frameStem(index);
      const { image, truth } = simulateExample(kind, { ...options, index });
      if (kind === 'faulty') {
        const data = truth.map((value) => (value === truthValues.defect ? 255 : 0));
        await write(join(folder, 'marks', 'defect'), `${stem}.png`, encodePng({ ...image, bands: 1, data }));
      }
      const { name, bytes } = encodeFrame(stem, image);
      await write(join(folder, kind), name, bytes);
    }
  }
  return written;
}
