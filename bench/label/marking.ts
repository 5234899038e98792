// Marks the authors' defects with the pointer. The made-up user clicks in the middle of what is still unmarked,
// and turns the wheel for as long as that makes the mark fit better, looking a few notches ahead.
import { basename, join } from 'node:path';
import type { Page } from 'playwright-core';
import sharp from 'sharp';
import { dataPath, hasData } from '../../test/support/data.ts';
import { filesUnder, markingStage, mixInto, openSheet, settled } from '../../test/support/labelling.ts';
import { median, printTable, quantile } from '../support/report.ts';
import { labelling } from './session.ts';

const [mostClicks, goal, lookAhead] = [3, 0.5, 4];
/** Every so many pictures are marked. */
const stride = Number(process.env.LABEL_STRIDE ?? 4);

async function maskAt(path: string) {
  const { data, info } = await sharp(path).extractChannel(0).raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data: Uint8Array.from(data, (level) => level >> 7) };
}

function compare(mark: Uint8Array, truth: Uint8Array) {
  let [both, extra, missed] = [0, 0, 0];
  for (let pixel = 0; pixel < truth.length; pixel++) {
    if (mark[pixel] && truth[pixel]) both++;
    else if (mark[pixel]) extra++;
    else missed += truth[pixel];
  }
  return { overlap: both / (both + extra + missed), wrong: extra + missed };
}

/** The pixel of the truth that is farthest from its edge and from the mark. */
function middleOf({ width, data }: Awaited<ReturnType<typeof maskAt>>, mark: Uint8Array) {
  const depths = new Uint16Array(data.length);
  const deeper = (pixel: number, step: number) =>
    1 + Math.min((pixel + Math.max(step, 0)) % width ? depths[pixel + step] : 0, depths[pixel + step * width] ?? 0);
  for (let pixel = 0; pixel < data.length; pixel++) if (data[pixel] && !mark[pixel]) depths[pixel] = deeper(pixel, -1);
  let middle = 0;
  for (let pixel = data.length - 1; pixel >= 0; pixel--) {
    depths[pixel] = Math.min(depths[pixel], deeper(pixel, 1));
    if (depths[pixel] > depths[middle]) middle = pixel;
  }
  return [middle % width, Math.floor(middle / width)] as const;
}

/** Marks the picture that is open. The user sees each mark by the file that the page saves. */
async function markDefect(page: Page, truth: Awaited<ReturnType<typeof maskAt>>, saved: () => Promise<Uint8Array>) {
  const placeOf = await markingStage(page, truth);
  const outcome = { clicks: 0, notches: 0, overlap: 0 };
  let mark: Uint8Array = new Uint8Array(truth.data.length);
  const look = async () => compare((mark = await saved()), truth.data);
  async function turn(notches: number): Promise<void> {
    for (let left = Math.abs(notches); left > 0; left--) await page.mouse.wheel(0, -100 * Math.sign(notches));
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  const slider = page.getByRole('slider');
  while (outcome.clicks < mostClicks && outcome.overlap < goal) {
    await page.mouse.click(...placeOf(...middleOf(truth, mark)));
    outcome.clicks++;
    const [start, last] = [Number(await slider.inputValue()), Number(await slider.getAttribute('max'))];
    let [at, best] = [start, { step: start, ...(await look()) }];
    for (const direction of [1, -1]) {
      for (; Math.abs(at - best.step) < lookAhead && at + direction >= 0 && at + direction <= last; at += direction) {
        await turn(direction);
        const fit = await look();
        if (fit.wrong < best.wrong) best = { step: at + direction, ...fit };
      }
      await turn(best.step - at);
      at = best.step;
      if (at !== start) break;
    }
    outcome.notches += Math.abs(at - start);
    outcome.overlap = (await look()).overlap;
  }
  return outcome;
}

async function markLine(line: string) {
  const check = dataPath('lines', line, 'check');
  const maskOf = (path: string) => maskAt(join(check, 'marks', 'defect', basename(path).replace('.jpg', '.png')));
  const paths = [];
  for (const [place, name] of filesUnder(join(check, 'faulty')).entries()) {
    if (place % stride === stride - 1 && (await maskOf(name)).data.includes(1)) paths.push(join(check, 'faulty', name));
  }
  const outcomes = await labelling(
    (source) => mixInto(source, paths),
    async ({ page, cwd, filled: mixed }) => {
      await settled(page);
      for (const title of await page.locator('nav a b').allTextContents()) {
        await openSheet(page, title);
        for (const key of 'aaf') await page.keyboard.press(key);
      }
      await openSheet(page, 'Faulty');
      await page.keyboard.press('m');
      const found = [];
      for (let place = 1; place <= mixed.size; place++) {
        await page.getByText(`${place} of ${mixed.size}`, { exact: true }).waitFor();
        const name = await page.locator('h1 .name').textContent();
        async function saved() {
          await settled(page);
          const marks = join(cwd, 'examples', 'marks', 'defect');
          const file = filesUnder(marks).find((each) => each.startsWith(name.split('.')[0]));
          return (await maskAt(join(marks, file))).data;
        }
        found.push(await markDefect(page, await maskOf(mixed.get(name)), saved));
        await page.keyboard.press('ArrowRight');
      }
      return found;
    },
  );
  const within = (clicks: number) => outcomes.filter((each) => each.overlap >= goal && each.clicks <= clicks).length;
  const notches = outcomes.map((each) => each.notches);
  return {
    line,
    pictures: outcomes.length,
    'one click': within(1),
    'three clicks': within(3),
    share: within(3) / outcomes.length,
    'notches, median': median(notches),
    '90th percentile': quantile(notches, 0.9),
  };
}

if (hasData)
  printTable(`Defects marked to an overlap of ${goal}`, [await markLine('bottles'), await markLine('tiles')]);
