// Takes the pictures in docs/images, from a simulated line: `npm run screenshots`.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { encodePng } from '../src/imaging/encode.ts';
import { simulateExample } from '../src/simulator/examples.ts';
import { openPage, startBrowser } from '../test/support/browser.ts';
import { killCommands, segline } from '../test/support/cli.ts';
import { renameInto } from '../test/support/feed.ts';
import { startServing } from '../test/support/monitor.ts';

const cwd = join(tmpdir(), 'packhouse');
const scene = { width: 384, height: 384, fruit: 3, layout: 'cluster', stalks: true } as const;
const grades = [
  { grade: 'large', min: { widthMm: 68 } },
  { grade: 'medium', min: { widthMm: 62 } },
  { grade: 'small' },
];
// Enough to fill the charts.
const [followMs, gapMs] = [90_000, 500];
const faultyShare = 0.22;

mkdirSync(cwd);
mkdirSync(join(cwd, 'belt'));
const browser = await startBrowser();
try {
  const sceneFlags = Object.entries(scene).flatMap(([name, value]) => [
    `--${name}`,
    ...(value === true ? [] : [`${value}`]),
  ]);
  await segline(['simulate', 'examples', '--examples', '--count', '30', ...sceneFlags], { cwd });
  await segline(['teach', 'examples', '--model', 'oranges.json', '--false-rejects', '1%'], { cwd });
  writeFileSync(join(cwd, 'grades.json'), JSON.stringify(grades));
  const words = 'feed belt --out results --run oranges --model oranges.json --grades grades.json --mm-per-pixel 0.5';
  const feed = await startServing(words.split(' '), { cwd });
  const page = await openPage(browser, feed.url, { deviceScaleFactor: 1.5 });
  for (let index = 100, endAt = Date.now() + followMs; Date.now() < endAt; index++) {
    const { image } = simulateExample(Math.random() < faultyShare ? 'faulty' : 'sound', { ...scene, index });
    renameInto(join(cwd, 'belt'), `frame-${String(index).padStart(6, '0')}.png`, encodePng(image));
    await sleep(gapMs - (Date.now() % gapMs));
  }

  async function save(name: string) {
    await sleep(500);
    await sharp(await page.screenshot())
      .png({ palette: true, effort: 10 })
      .toFile(`docs/images/${name}.png`);
  }
  await save('page');
  await page.goto(`${feed.url}/#/runs/oranges?order=highest-score`);
  await page.locator('.row-link').first().click();
  await page.locator('input[type=range]:enabled').waitFor();
  await page.mouse.move(0, 0);
  await save('frame');
} finally {
  await browser.close();
  killCommands();
  rmSync(cwd, { recursive: true, maxRetries: 5 });
}
