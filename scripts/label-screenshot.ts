// Takes docs/images/label.png from simulated frames: `npm run screenshots`.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { tmpdir } from 'node:os';
import sharp from 'sharp';
import { encodePng } from '../src/imaging/encode.ts';
import { simulateExample } from '../src/simulator/examples.ts';
import { writeFiles } from '../test/support/archive.ts';
import { openPage, startBrowser } from '../test/support/browser.ts';
import { openSheet, settled, tilesInView } from '../test/support/labelling.ts';
import { startServing } from '../test/support/monitor.ts';

const cwd = join(tmpdir(), 'oranges');
const inTurn = ['sound', 'sound', 'faulty', 'sound', 'sound', 'empty', 'sound', 'faulty'] as const;
const kindOf = (name: string) => inTurn[Number.parseInt(name) % inTurn.length];

mkdirSync(cwd);
for (let index = 1000; index < 1280; index++) {
  const { image } = simulateExample(kindOf(`${index}`), { width: 160, height: 160, stalks: true, index });
  writeFiles(cwd, { [`camera/${index}.png`]: encodePng(image) });
}
const server = await startServing(['label', 'camera', '--examples', 'examples'], { cwd });
const browser = await startBrowser();
try {
  const page = await openPage(browser, server.url);
  await settled(page);
  for (const title of await page.locator('nav a b').allTextContents()) {
    await openSheet(page, title);
    for (const { name } of (await tilesInView(page)).slice(0, 16)) await page.keyboard.press(kindOf(name)[0]);
  }
  await page.keyboard.press('t');
  await settled(page);
  await openSheet(page, 'Group 1');
  for (const { x, y, name, label } of await tilesInView(page))
    if (!label && kindOf(name) === 'sound' && y < 600) await page.mouse.click(x, y);
  await page.waitForFunction(() =>
    [...document.images].every((image) => image.naturalWidth > 0 || image.y > innerHeight),
  );
  await sharp(await page.screenshot())
    .png({ palette: true, effort: 10 })
    .toFile('docs/images/label.png');
} finally {
  await browser.close();
  await server.stop();
  rmSync(cwd, { recursive: true });
}
