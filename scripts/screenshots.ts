// Takes the pictures in docs/images, from a simulated line: `npm run screenshots`.
import { mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { openPage, startBrowser } from '../test/support/browser.ts';
import { killCommands, segline, startSegline } from '../test/support/cli.ts';
import { startServing } from '../test/support/monitor.ts';

const folder = join(tmpdir(), 'packhouse');
const [belt, cubes, out] = [join(folder, 'belt'), join(folder, 'cubes'), join(folder, 'results')];
mkdirSync(folder);
mkdirSync(belt);
const browser = await startBrowser();
try {
  await segline(['simulate', cubes, '--count', '6', '--bands', '66']);
  await segline(['run', cubes, '--out', out, '--run', 'lot-17']);
  const feed = await startServing(['feed', belt, '--out', out, '--run', 'oranges']);
  startSegline(['simulate', belt, '--count', '0', '--rate', '3']);
  // Long enough to fill the charts.
  await sleep(130_000);

  const page = await openPage(browser, feed.url, { deviceScaleFactor: 1.5 });
  async function save(name: string) {
    await sleep(2000);
    await sharp(await page.screenshot())
      .png({ palette: true, effort: 10 })
      .toFile(`docs/images/${name}.png`);
  }
  await save('page');
  await page.goto(`${feed.url}/#/runs/lot-17?order=salient`);
  await page.locator('.row-link').first().click();
  await page.locator('input[type=range]:enabled').waitFor();
  // The belt, the orange, and then a defect.
  for (const key of '...') await page.keyboard.press(key);
  await save('frame');
} finally {
  await browser.close();
  killCommands();
  rmSync(folder, { recursive: true, maxRetries: 5 });
}
