// Writes the frames of a moving belt, and a table of the items that they truly show.
import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Belt, type BeltFrame, type BeltOptions } from './belt.ts';
import { type ConveyorOptions, simulateConveyor } from './conveyor.ts';
import { truthValues } from './surface.ts';

export interface TrueItem {
  item: number;
  /** The numbers of the first and last frames that show any of it. */
  firstFrame: number;
  lastFrame: number;
  faulty: boolean;
  /** The most pixels of defects that one frame shows. */
  defectArea: number;
}

const columns = ['item', 'firstFrame', 'lastFrame', 'faulty', 'defectArea'] as const;

/** Adds a frame to what is known of its fruit, by their numbers. */
export function noteItems(items: Map<number, TrueItem>, { fruit, objects, truth }: BeltFrame, index: number): void {
  const [areas, defectAreas] = [new Uint32Array(fruit.length + 1), new Uint32Array(fruit.length + 1)];
  objects.forEach((number, pixel) => {
    (areas[number] as number)++;
    if (truth[pixel] === truthValues.defect) (defectAreas[number] as number)++;
  });
  fruit.forEach(({ item, isFaulty }, at) => {
    if (areas[at + 1] === 0) return;
    const { firstFrame = index, defectArea = 0 } = items.get(item) ?? {};
    items.set(item, {
      item,
      firstFrame,
      lastFrame: index,
      faulty: isFaulty,
      defectArea: Math.max(defectArea, defectAreas[at + 1] as number),
    });
  });
}

/** As `simulateConveyor`. A row is added to `truth/items.csv` as each fruit leaves, and at the end for those in view. */
export async function* simulateBelt(folder: string, options: BeltOptions & ConveyorOptions): AsyncGenerator<string> {
  const belt = new Belt(options);
  const table = join(folder, 'truth', 'items.csv');
  const inView = new Map<number, TrueItem>();
  let index = options.index ?? 1;
  await mkdir(join(folder, 'truth'), { recursive: true });
  await writeFile(table, index === 1 ? `${columns.join()}\n` : '', { flag: index === 1 ? 'w' : 'a' });
  async function writeGoneBefore(frame: number): Promise<void> {
    const gone = [...inView.values()].filter(({ item, lastFrame }) => lastFrame < frame && inView.delete(item));
    if (gone.length > 0)
      await appendFile(table, gone.map((item) => `${columns.map((name) => item[name]).join()}\n`).join(''));
  }
  const frameAt = (next: number) => {
    const frame = belt.frameAt((index = next));
    noteItems(inView, frame, index);
    return frame;
  };
  const count = options.items ? belt.lastIndex - index + 1 : options.count;
  for await (const path of simulateConveyor(folder, { ...options, count, frameAt })) {
    await writeGoneBefore(index);
    yield path;
  }
  await writeGoneBefore(Infinity);
}
