// How soon a large folder shows, and how soon a key or a click is drawn.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import sharp from 'sharp';
import { type exampleKinds, simulateExample } from '../../src/simulator/examples.ts';
import { markingStage, settled } from '../../test/support/labelling.ts';
import { median, printTable } from '../support/report.ts';
import { labelling } from './session.ts';

/** A few simulated frames many times over. The bytes after a JPEG's end make each a picture of its own. */
async function fill(folder: string, count: number, size: { width: number; height: number }): Promise<void> {
  const kinds: (typeof exampleKinds)[number][] = ['sound', 'sound', 'sound', 'faulty', 'empty'];
  const frames = [];
  for (let index = 0; index < Math.min(count, 50); index++) {
    const { image } = simulateExample(kinds[index % kinds.length], { ...size, index });
    frames.push(
      await sharp(image.data, { raw: { ...size, channels: 3 } })
        .jpeg()
        .toBuffer(),
    );
  }
  mkdirSync(folder);
  for (let index = 0; index < count; index++)
    writeFileSync(
      join(folder, `${index}.jpg`),
      Buffer.concat([frames[index % frames.length], Buffer.from(`${index}`)]),
    );
}

/** In milliseconds, from each such event until the frame after it is drawn. */
async function timeEvents(page: Page, type: string, count: number, act: (turn: number) => Promise<void>) {
  const times = await page.evaluateHandle((name) => {
    const found: number[] = [];
    addEventListener(name, ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => found.push(performance.now() - timeStamp))),
    );
    return found;
  }, type);
  for (let turn = 0; turn < count; turn++) {
    await act(turn);
    await settled(page);
  }
  const all = await times.jsonValue();
  return `${median(all).toFixed(0)} (${Math.max(...all).toFixed(0)})`;
}

const rows = [];
for (const [count, size] of [
  [10_000, { width: 300, height: 300 }],
  [10, { width: 1280, height: 1024 }],
] as const) {
  const row = await labelling(
    (source) => fill(source, count, size),
    async ({ page, startedAt }) => {
      const seconds = () => (performance.now() - startedAt) / 1000;
      await page.waitForFunction(
        () =>
          [...document.querySelectorAll<HTMLImageElement>('[role=option] img')].filter((each) => each.naturalWidth)
            .length >= 4,
      );
      const first = seconds();
      await settled(page);
      const all = seconds();
      const label = await timeEvents(page, 'keydown', 10, () => page.keyboard.press('s'));
      await page.keyboard.press('m');
      const placeOf = await markingStage(page, size);
      const click = await timeEvents(page, 'pointerup', 12, (turn) =>
        page.mouse.click(...placeOf(((turn + 1) * size.width) / 14, size.height / 2)),
      );
      return {
        'first pictures, s': first,
        'all grouped, s': all,
        'a label, ms': label,
        'a click on a region, ms': click,
      };
    },
  );
  rows.push({ frames: `${count} of ${size.width} × ${size.height}`, ...row });
}
printTable("From the command's start, and from an event to its drawing: median (worst)", rows);
