// Takes the pictures in docs/images, from a simulated line: `npm run screenshots`.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { openPage, startBrowser } from '../test/support/browser.ts';
import { killCommands, segline, startSegline } from '../test/support/cli.ts';
import { startServing } from '../test/support/monitor.ts';

const cwd = join(tmpdir(), 'packhouse');
const scene = '--width 640 --height 384 --diameter 140 --stalks';
const grades = [
  { grade: 'large', min: { widthMm: 68 } },
  { grade: 'medium', min: { widthMm: 62 } },
  { grade: 'small' },
];
// Enough to fill the charts.
const followMs = 120_000;

const run = (words: string) => segline(words.split(' '), { cwd });

mkdirSync(cwd);
mkdirSync(join(cwd, 'belt'));
const browser = await startBrowser();
try {
  await run(`simulate examples --examples --count 40 --fruit 3 ${scene}`);
  await run('teach examples --model oranges.json --false-rejects 1%');
  writeFileSync(join(cwd, 'grades.json'), JSON.stringify(grades));
  const words =
    'feed belt --out results --run oranges --track --model oranges.json --grades grades.json --mm-per-pixel 0.5';
  const feed = await startServing(words.split(' '), { cwd });
  const page = await openPage(browser, feed.url, { deviceScaleFactor: 1.5 });
  startSegline(`simulate belt --count 0 --rate 3 --speed 120 --roll --fruit 5 ${scene}`.split(' '), { cwd });
  await sleep(followMs / 2);
  await run('switch oranges --out results --score-limit 1.2');
  await sleep(followMs / 2);

  async function save(name: string) {
    await sleep(500);
    await sharp(await page.screenshot())
      .png({ palette: true, effort: 10 })
      .toFile(`docs/images/${name}.png`);
  }
  await save('page');
  await page.goto(`${feed.url}/#/runs/oranges?rows=frames&order=highest-score`);
  await page.locator('.row-link').first().click();
  await page.locator('input[type=range]:enabled').waitFor();
  await page.mouse.move(0, 0);
  await save('frame');
} finally {
  await browser.close();
  killCommands();
  rmSync(cwd, { recursive: true, maxRetries: 5 });
}
