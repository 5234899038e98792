// A camera with every habit that a feed must bear. It knows what each of its captures truly shows.
import { appendFileSync, mkdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fruitBmp, fruitPixels, pagedTiff, presize, writeAt } from '../../test/support/camera.ts';
import { scratch, simulatedFrames } from '../support/archives.ts';

const spots = [1, 14, 27, 40, 53, 66, 79];
const asPgm = (pixels: Buffer) => Buffer.concat([Buffer.from('P5 64 64 255\n'), pixels]);
const pagesOf = (spot: number) => [fruitPixels(), fruitPixels(), fruitPixels({ spot })];

export const reference = { name: 'whiteReference.pgm', bytes: asPgm(Buffer.alloc(64 * 64, 240)) };
/** By extension. All BMPs are of one size, and every other one has a black belt. */
export const pictures: Record<string, Buffer[]> = {
  png: await simulatedFrames(48),
  bmp: spots.map((spot, index) => fruitBmp({ spot, belt: index % 2 ? 0 : 90 })),
  tif: spots.map((spot) => pagedTiff(pagesOf(spot))),
  pgm: spots.map((spot) => asPgm(fruitPixels({ spot }))),
};

export interface Capture {
  index: number;
  habit: string;
  path: string;
  /** Which picture it shows, such as `3.bmp`. */
  picture: string;
  isPosted?: boolean;
  /** Its writer died. */
  isPart?: boolean;
}

/** `isFree` tells whether a name's last capture has had its message. Overwriting it sooner would rightly lose it. */
export function createCamera(folder: string, isFree: (path: string) => boolean) {
  const camera = {
    folder,
    plan,
    write,
    renewReference: () => rename(join('calibrated', reference.name), reference.bytes),
  };
  const at = (path: string) => join(camera.folder, path);

  function rename(path: string, bytes: Buffer, time?: number) {
    const draft = join(scratch, 'draft');
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(draft, bytes);
    if (time) utimesSync(draft, time, time);
    renameSync(draft, at(path));
  }

  const habits = {
    renamed: (path, bytes) => rename(path, bytes),
    // Its number goes in a field that readers ignore, since the very same file again is rightly the same frame.
    'of one time'(path, bytes, { index }) {
      const numbered = Buffer.from(bytes);
      numbered.writeUInt32LE(index, 6);
      rename(path, numbered, 1_700_000_000);
    },
    'in memory'() {},
    'in place': (path, bytes) => writeFileSync(at(path), bytes),
    async 'in pieces'(path, bytes) {
      writeFileSync(at(path), bytes.subarray(0, 100));
      await sleep(50);
      appendFileSync(at(path), bytes.subarray(100));
    },
    async 'size first'(path, bytes, { isPart }) {
      presize(at(path), bytes.length);
      writeAt(at(path), bytes.subarray(0, bytes.length / 3));
      if (!isPart) await sleep(2500).then(() => writeAt(at(path), bytes));
    },
    async 'page by page'(path, _bytes, { index }) {
      writeFileSync(at(path), '');
      for (const count of [1, 2, 3]) {
        writeAt(at(path), pagedTiff(pagesOf(spots[index % spots.length]).slice(0, count)));
        if (count < 3) await sleep(2500);
      }
    },
  };

  function plan(index: number): Capture {
    const lot = `lot-${Math.floor(index / 500)}`;
    const reused = (path: string) => (isFree(path) ? path : `${lot}/${index}.bmp`);
    // Only its post tells the feed of a frame in a hidden folder.
    const [habit, path] = {
      1: ['in pieces', `${lot}/${index}.png`],
      3: ['in place', reused(`ring/${Math.floor(index / 20) % 8}.bmp`)],
      5: ['size first', `${lot}/${index}.bmp`],
      7: ['page by page', `${lot}/${index}.tif`],
      9: ['renamed', `.posted/${index}.png`],
      11: ['renamed', `calibrated/${index}.pgm`],
      13: ['in memory', `.memory/${index}.png`],
      19: ['of one time', isFree('.posted/same.bmp') ? '.posted/same.bmp' : `.posted/${index}.bmp`],
    }[index % 20] ?? ['renamed', `${lot}/${index}.png`];
    const format = path.slice(-3);
    const picture = `${index % pictures[format].length}.${format}`;
    return { index, habit, path, picture, isPosted: path.startsWith('.'), isPart: index % 200 === 25 };
  }

  async function write(capture: Capture) {
    const { habit, path, picture } = capture;
    const [number, format] = picture.split('.');
    mkdirSync(dirname(at(path)), { recursive: true });
    await habits[habit](path, pictures[format][number], capture);
  }

  return camera;
}
