// One visit to the labelling page, and then a run's correction. Each test goes on from where the one before ended.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { encodePng } from '../../src/imaging/encode.ts';
import { simulateExample } from '../../src/simulator/examples.ts';
import { truthValues } from '../../src/simulator/surface.ts';
import { writeFiles } from '../support/archive.ts';
import { chromiumProgram, openPage, startBrowser } from '../support/browser.ts';
import { killCommands, segline } from '../support/cli.ts';
import { filesUnder, markingStage, openSheet, settled, tilesInView } from '../support/labelling.ts';
import { startServing } from '../support/monitor.ts';
import { simulatedFiles, size, startLabelling } from './support.ts';

const markup = 'sound-<img src=x onerror=alert(1)>.png';
const eventually = (read) => expect.poll(read, { timeout: 60_000 });

describe.skipIf(!chromiumProgram())('the labelling page', { timeout: 180_000 }, () => {
  const cwd = mkdtempSync(join(tmpdir(), 'segline-label-'));
  const rotten = simulateExample('faulty', { ...size, defects: ['rot'] });
  const rot = [...rotten.truth.keys()].filter((pixel) => rotten.truth[pixel] === truthValues.defect);
  let browser, server, page;

  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
    await settled(page);
  };
  const filed = (folder: string) => filesUnder(join(cwd, 'examples')).filter((path) => path.startsWith(folder));
  const tile = (name: string) => page.getByRole('option', { name, exact: true });
  const sheetTitles = () => page.locator('nav a b').allTextContents();
  async function marked(className: string) {
    await settled(page);
    const [file] = filed(join('marks', className));
    const data = file
      ? await sharp(join(cwd, 'examples', file))
          .extractChannel(0)
          .raw()
          .toBuffer()
      : [];
    return [...data.keys()].filter((pixel) => data[pixel]);
  }

  beforeAll(async () => {
    writeFiles(cwd, {
      ...simulatedFiles('source', { sound: 25, empty: 9 }),
      [`source/${markup}`]: encodePng(simulateExample('sound', { ...size, index: 999 }).image),
      'source/rotten.png': encodePng(rotten.image),
    });
    [browser, server] = await Promise.all([startBrowser(), startLabelling(cwd)]);
    page = await openPage(browser, server.url);
  });
  afterEach(() => expect(page.problems.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
    killCommands();
    rmSync(cwd, { recursive: true });
  });

  it('labels the bare belt with one click and two keys, and undoes that', async () => {
    await page
      .locator('nav a', { has: page.locator('[title^=empty]') })
      .first()
      .click();
    await eventually(async () => (await tilesInView(page))[0]?.name).toContain('empty');
    const shown = await tilesInView(page);
    await press('a', 'e');
    expect(filed('empty')).toHaveLength(shown.length);
    expect(filed('empty').filter((path) => !path.includes('empty-'))).toEqual([]);
    expect((await tilesInView(page)).map(({ label }) => label)).toEqual(shown.map(() => 'empty'));
    await press('Control+z');
    expect(filed('')).toEqual([]);
    await press('y');
    expect(filed('empty')).toHaveLength(shown.length);
  });

  it('labels one picture after another by keys, and a range by Shift', async () => {
    await page
      .locator('nav a', { has: page.locator('[title^=sound]') })
      .first()
      .click();
    await eventually(async () => (await tilesInView(page))[0]?.name).toContain('sound');
    await press('s', 'f', 'ArrowLeft', 'u');
    const tiles = await tilesInView(page);
    await tile(tiles[2].name).click();
    await tile(tiles[4].name).click({ modifiers: ['Shift'] });
    await page.getByText('3 selected').waitFor();
    await press('f');
    const labels = (await tilesInView(page)).slice(0, 6).map(({ label }) => label);
    expect(labels).toEqual(['sound', undefined, 'faulty', 'faulty', 'faulty', undefined]);
    await press('z');
  });

  it('says why it cannot teach yet', async () => {
    await press('t');
    expect(await page.getByRole('alert').textContent()).toMatch(/sound/);
  });

  it('marks a defect with one click, resizes it with the wheel, and undoes both at once', async () => {
    await page.goto(`${server.url}/#/odd/${server.idsOf('rotten')[0]}`);
    const placeOf = await markingStage(page, size);
    const mean = (of) => rot.reduce((sum, pixel) => sum + of(pixel), 0) / rot.length;
    await page.mouse.click(
      ...placeOf(
        mean((at) => at % size.width),
        mean((at) => Math.floor(at / size.width)),
      ),
    );
    const first = await marked('defect');
    const both = first.filter((pixel) => rot.includes(pixel)).length;
    expect(both / (first.length + rot.length - both)).toBeGreaterThan(0.5);
    expect(filed('faulty')).toEqual([expect.stringContaining('rotten')]);

    for (const _ of [1, 2]) await page.mouse.wheel(0, -100);
    await eventually(async () => (await marked('defect')).length).toBeGreaterThan(1.2 * first.length);
    for (const _ of [1, 2]) await page.mouse.wheel(0, 100);
    await eventually(() => marked('defect')).toEqual(first);
    await press('z');
    expect([filed('faulty'), filed('marks')]).toEqual([[], []]);
    await press('y');
    expect(await marked('defect')).toEqual(first);
  });

  it('paints and erases a class of its own, on top of what was saved', async () => {
    await page.reload();
    const placeOf = await markingStage(page, size);
    const defect = await marked('defect');
    await page.getByLabel('New class').fill('stalk');
    await press('Enter', 'b');
    await page.mouse.move(...placeOf(10, 10));
    await page.mouse.down();
    await page.mouse.move(...placeOf(40, 10), { steps: 3 });
    await page.mouse.up();
    const row = 10 * size.width;
    expect(await marked('stalk')).toEqual(expect.arrayContaining([row + 10, row + 25, row + 40]));
    await page.mouse.click(...placeOf(25, 10), { button: 'right' });
    expect(await marked('stalk')).not.toContain(row + 25);
    await page.getByRole('button', { name: 'Clear stalk' }).click();
    expect(await marked('stalk')).toEqual([]);

    await press('1');
    await page.mouse.click(...placeOf(5, 5));
    expect(await marked('defect')).toEqual(expect.arrayContaining([...defect, 5 * size.width + 5]));
    await press('z', 'Escape');
  });

  it('teaches, shows the objects and the errors, and puts a dragged limit in the command', async () => {
    await server.label('sound-1', 'sound');
    await server.label('sound-2', 'sound');
    for (const name of ['sound-0', 'sound-3', 'sound-4', 'sound-5', markup]) await server.label(name, 'sound');
    await press('t');
    await page.getByText(`It took ${filed('sound').length} objects for sound`).click();
    await tile(markup).getByText('1 object').waitFor();
    await eventually(() =>
      tile(markup)
        .locator('img[src*=objects]')
        .evaluate((img) => img.naturalWidth),
    ).toBeGreaterThan(0);
    expect(await sheetTitles()).toContain('Would help most');

    const slider = page.getByRole('slider', { name: 'Limit' });
    await slider.press('Home');
    await eventually(async () => Number(await slider.getAttribute('aria-valuetext'))).toBeLessThan(1);
    const count = filed('sound').length;
    await page.getByText(new RegExp(`[1-9]\\d* of ${count} sound frames`)).waitFor();
    const flag = `model.json --score-limit ${await slider.getAttribute('aria-valuetext')}`;
    expect(await page.locator('.step code').textContent()).toContain(flag);
    expect(await sheetTitles()).toContain('Perhaps misfiled');
  });

  it("mends a run's false rejects, and gives the command that switches its feed", async () => {
    await page.close();
    await server.stop();
    // The first model has never seen a stalk.
    const stalked = Array.from({ length: 10 }, (_, index) =>
      simulateExample('sound', { ...size, stalks: true, index }),
    );
    const feed = await startServing('feed --out results --run lane --model examples/model.json'.split(' '), { cwd });
    for (const [index, { image }] of [...stalked, rotten].entries())
      await fetch(`${feed.url}/images?name=posted-${index}`, { method: 'POST', body: encodePng(image) });
    await feed.stop();

    server = await startServing(
      'label lane --out results --examples examples --model 2.json --token se+cret'.split(' '),
      { cwd },
    );
    page = await openPage(browser, `${server.url}/?token=se+cret`);
    await settled(page);
    await openSheet(page, 'Rejects');
    const rejects = await tilesInView(page);
    expect(rejects.find(({ name }) => name === 'posted-10')).toMatchObject({ label: 'faulty' });
    await page.keyboard.press('a');
    await page.keyboard.press('s');
    // The cookie that the address gave only allows reading.
    await page.getByLabel('Token').fill('se+cret');
    expect(filed(join('sound', 'posted'))).toEqual([]);
    expect(page.problems.splice(0)).toEqual([expect.stringContaining('401')]);
    await press('Enter');
    expect(filed(join('sound', 'posted'))).toEqual(rejects.slice(1).map(() => expect.stringMatching(/\.png$/)));

    await press('t');
    await openSheet(page, 'Mended');
    expect((await tilesInView(page)).length).toBeGreaterThan(rejects.length / 2);
    const command = await page.locator('.step code').textContent();
    expect((await segline(command.split(' ').slice(1), { cwd })).stdout).toMatch(/Switched lane to .*2\.json/);
  });
});
