// Takes the pictures in docs/images, from a simulated line: `npm run screenshots`.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { encodePng } from '../src/imaging/encode.ts';
import { Belt } from '../src/simulator/belt.ts';
import { openPage, startBrowser } from '../test/support/browser.ts';
import { killCommands, segline } from '../test/support/cli.ts';
import { renameInto } from '../test/support/feed.ts';
import { startServing } from '../test/support/monitor.ts';

const cwd = join(tmpdir(), 'packhouse');
const scene = { width: 576, height: 384, diameter: 132, stalks: true };
const grades = [
  { grade: 'large', min: { widthMm: 68 } },
  { grade: 'medium', min: { widthMm: 62 } },
  { grade: 'small' },
];
// Enough to fill the charts.
const [frameCount, gapMs] = [220, 500];
// The simulator's own belt has faults on most of its fruit, so it shows only now and then.
const isFaultyAt = (index: number) => index % 36 < 2;

async function run(words: string) {
  const { status, stderr } = await segline(words.split(' '), { cwd });
  if (status !== 0) throw new Error(stderr);
}

mkdirSync(cwd);
mkdirSync(join(cwd, 'belt'));
const browser = await startBrowser();
try {
  await run(
    `simulate examples --examples --count 24 --fruit 3 --width ${scene.width} --height ${scene.height} --diameter ${scene.diameter} --stalks`,
  );
  await run('teach examples --model oranges.json --false-rejects 1%');
  writeFileSync(join(cwd, 'grades.json'), JSON.stringify(grades));
  const words =
    'feed belt --out results --run oranges --track --model oranges.json --grades grades.json --mm-per-pixel 0.5';
  const feed = await startServing(words.split(' '), { cwd });
  const page = await openPage(browser, feed.url, { deviceScaleFactor: 1.5 });
  const [sound, faulty] = [[], undefined].map(
    (defects) => new Belt({ ...scene, defects, fruit: 4, speed: 120, roll: true }),
  );
  for (let index = 1; index <= frameCount; index++) {
    const { image } = (isFaultyAt(index) ? faulty : sound).frameAt(index);
    renameInto(join(cwd, 'belt'), `frame-${String(index).padStart(6, '0')}.png`, encodePng(image));
    if (index === frameCount / 2) void run('switch oranges --out results --score-limit 1.2');
    await sleep(gapMs - (Date.now() % gapMs));
  }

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
