// One visit to the page of a real feed. Each test goes on from where the one before ended.
import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { encodePng } from '../../src/imaging/encode.ts';
import { encodeTiff } from '../../src/imaging/tiff/write.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { chromiumProgram, drawnColours, openPage, startBrowser } from '../support/browser.ts';
import { killCommands } from '../support/cli.ts';
import { renameInto } from '../support/feed.ts';
import { startServing, writeRecord } from '../support/monitor.ts';
import { eventually } from '../support/store-page.ts';

const markup = '<img src=x onerror=alert(1)>';

describe.skipIf(!chromiumProgram())('the page', () => {
  const folder = mkdtempSync(join(tmpdir(), 'segline-page-'));
  const [belt, out] = [join(folder, 'belt'), join(folder, 'results')];
  const feedArgs = ['feed', belt, '--out', out, '--run', 'belt', '--settle', '200ms', '--concurrency', '1'];
  let browser, feed, page;

  async function arrive(name, bytes) {
    renameInto(belt, name, bytes);
    await page.locator(`.tile[title="${name}"]`).waitFor();
  }
  const orange = (options) => simulateFrame({ width: 256, height: 256, ...options }).image;
  const button = (name) => page.getByRole('button', { name });
  const heading = (name) => page.getByRole('heading', { name }).waitFor();
  const listed = () => page.locator('.frames .row-link').allTextContents();
  const sliderReady = () => page.locator('input[type=range]:enabled').waitFor();
  /** Whether the white of contours and the pink of salient regions lie over the picture. */
  async function drawn() {
    const colours = await drawnColours(page);
    return { contours: colours.includes(0xe1ffffff), marks: colours.includes(0xffa020ff) };
  }

  beforeAll(async () => {
    mkdirSync(belt);
    [browser, feed] = await Promise.all([startBrowser(), startServing([...feedArgs, '--token', 'se+cret'])]);
    page = await openPage(browser, `${feed.url}/?token=se+cret`);
  });
  afterEach(() => expect(page.problems.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    await feed?.stop();
    killCommands();
    rmSync(folder, { recursive: true });
  });

  it('waits for the first frame, and then shows each as it comes', async () => {
    await heading('belt Waiting for the first frame');
    await page.getByText(`Have the camera write into ${belt}`).waitFor();
    await arrive('sound.png', encodePng(orange({ defects: [] })));
    await arrive('cube.tif', encodeTiff(orange({ defects: [], bands: 12 })));
    await arrive('broken.png', 'not a picture');
    await arrive(`${markup}.png`, encodePng(orange({ defects: ['rot'] })));

    await heading('Keeping up');
    await eventually(() => page.locator('.tile img').evaluateAll((all) => all.map((img) => img.naturalWidth))).toEqual([
      256, 256, 256,
    ]);
    expect(await page.locator('.shares a').allTextContents()).toEqual([
      '1 with salient regions',
      '0 poorly segmented',
      '1 failed',
    ]);
    expect(await page.locator('.trend canvas').count()).toBe(4);
  });

  it('opens a frame in one click, with contours and marks that can be switched off', async () => {
    await page.locator('.tile.salient').click();
    await heading(markup);
    await sliderReady();
    await page.mouse.move(0, 0);
    await eventually(drawn).toEqual({ contours: true, marks: true });
    await button('Contours').click();
    await eventually(drawn).toEqual({ contours: false, marks: true });
    await page.keyboard.press('s');
    await eventually(drawn).toEqual({ contours: false, marks: false });
    for (const key of 'cs') await page.keyboard.press(key);
    expect(await page.getByLabel('Time by stage').locator('dt').count()).toBe(8);
    await page.getByLabel('The curve of S').locator('canvas').waitFor();
  });

  it('tells of the region under the pointer, at any zoom', async () => {
    const path = new URL(page.url()).hash.slice(2);
    const { result } = await page.evaluate(async (path) => (await fetch(`api/${path}`)).json(), path);
    const spot = result.regions.find((region) => region.salient);
    const stage = await page.locator('.stage').boundingBox();
    const scale = (0.96 * stage.height) / 256;
    const at = (offset, centre) => offset + (centre + 0.5 - 128) * scale;
    await page.mouse.move(
      at(stage.x + stage.width / 2, spot.centroid.x),
      at(stage.y + stage.height / 2, spot.centroid.y),
    );
    const panel = page.getByRole('region', { name: 'Region', exact: true });
    const told = () => panel.locator('header').textContent();
    await eventually(told).toContain(`Region ${spot.label}salient${spot.area.toLocaleString('en')} px`);
    expect(await panel.locator('dt').allTextContents()).toEqual(['red', 'green', 'blue']);

    const magnification = async () => Number.parseInt(await page.getByLabel('Magnification').textContent());
    const whole = await magnification();
    await page.mouse.wheel(0, -600);
    await eventually(magnification).toBeGreaterThan(4 * whole);
    expect(await told()).toContain(`Region ${spot.label}salient`);
    await page.mouse.down();
    await page.mouse.up();
    await button('Fit').click();
    await eventually(magnification).toBe(whole);
    // The way to the panel leads over other regions.
    await page.mouse.move(stage.x + stage.width / 2 + 120 * scale, stage.y + stage.height / 2);
    await page.locator('.tip', { hasText: 'Region 1 ' }).waitFor();
    await panel.hover();
    expect(await told()).toContain(`Region ${spot.label}salient`);
    await page.keyboard.press('Escape');
    await eventually(told).toBe('Region');
  });

  it('moves through the hierarchy, and shows the command for the level', async () => {
    await page.getByLabel('Level').focus();
    await page.keyboard.press('Home');
    await eventually(drawn).toEqual({ contours: false, marks: false });
    await page.keyboard.press('ArrowRight');
    await eventually(drawn).toEqual({ contours: true, marks: false });
    expect(await page.locator('.levels code').textContent()).toBe(
      `segline run '${belt}/${markup}.png' --out segline-trials --regions 2`,
    );
    await eventually(() => page.locator('.measures dd').nth(2).textContent()).toBe('2');
    await button('Published').click();
    await eventually(drawn).toEqual({ contours: true, marks: true });
  });

  it('offers the next frame as soon as one comes, and steps to it after the slider was dragged', async () => {
    expect(await button('Next').isDisabled()).toBe(true);
    renameInto(belt, 'newer.png', encodePng(orange({ defects: [], index: 3 })));
    await eventually(() => button('Next').isEnabled()).toBe(true);
    await page.getByLabel('Level').click();
    await page.keyboard.press('ArrowRight');
    await heading('newer.png');
    await page.getByText('Segmented', { exact: true }).waitFor();
    await page.keyboard.press('ArrowLeft');
    await heading(markup);
  });

  it("steps by keyboard to a failure's cause and to a cube's spectrum", async () => {
    await page.keyboard.press('ArrowLeft');
    await heading('Not a picture that segline reads');
    await page.getByText(`${belt}/broken.png`).last().waitFor();
    await page.keyboard.press('ArrowLeft');
    await heading('cube.tif');
    await sliderReady();
    await page.keyboard.press('.');
    await page.getByLabel("The region's spectrum").locator('canvas').waitFor();
  });

  it('names an input that is deleted before the slider moves', async () => {
    rmSync(join(belt, 'cube.tif'));
    await page.keyboard.press(']');
    await page.getByLabel('Hierarchy').getByText(`The input ${belt}/cube.tif was deleted`).waitFor();
  });

  it('lets the preview stand in for an input that is gone, and says why', async () => {
    rmSync(join(belt, 'sound.png'));
    await button('Previous').click();
    await page
      .getByText(`The input ${belt}/sound.png was deleted or moved after the frame was segmented. The stored preview`)
      .waitFor();
    expect(await page.getByLabel('Level').isDisabled()).toBe(true);
    const middle = (canvas) => [
      ...canvas.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data,
    ];
    await eventually(async () => (await page.locator('.backdrop').evaluate(middle))[0]).toBeGreaterThan(150);
  });

  it("filters a run's frames, and groups its failures", async () => {
    await page.getByRole('link', { name: 'Runs' }).click();
    await page.getByRole('link', { name: 'belt' }).click();
    await eventually(listed).toEqual(['newer.png', `${markup}.png`, 'broken.png', 'cube.tif', 'sound.png']);
    await page.getByRole('button', { name: /^salient/i }).click();
    await eventually(listed).toEqual([`${markup}.png`]);
    await page.getByLabel('Failures').getByRole('button', { name: '1 frame' }).click();
    await eventually(listed).toEqual(['broken.png']);
    await page.keyboard.press('/');
    await page.keyboard.type('cube');
    await heading('No frame matches');
    await button('Cause').click();
    await eventually(listed).toEqual(['cube.tif']);
  });

  it("shows an archive's time left, sorts it by S, and finds a tag", async () => {
    const now = Date.now();
    const frames = Array.from({ length: 900 }, (_, place) => ({
      name: `${place}.png`,
      receivedAt: now - 100_000,
      finishedAt: place < 100 ? now - 1000 * place : undefined,
      S: 1 - place / 100,
      tags: place === 42 ? { lot: markup } : {},
    }));
    await writeRecord(out, 'night', frames);
    await page.getByRole('link', { name: 'Runs' }).first().click();
    await page.getByRole('link', { name: 'night' }).click();
    await page.getByText(/100 of 900 frames done, about \d+ min left/).waitFor();
    await page.getByLabel('Order').selectOption('Lowest S first');
    await eventually(async () => (await listed())[0]).toBe('99.png');
    await button('Next page').click();
    await eventually(async () => (await listed())[0]).toBe('51.png');
    await page.getByLabel('Tag').fill(`lot=${markup}`);
    await eventually(listed).toEqual(['42.png']);
    expect(await page.locator('.tag').textContent()).toBe(`lot ${markup}`);
  });

  it('gives the cause while its folder or its store is away', async () => {
    await page.getByRole('link', { name: 'Line', exact: true }).click();
    renameSync(belt, `${belt}-away`);
    await heading('belt Held up');
    expect(await page.locator('.headline p').textContent()).toContain(belt);
    renameSync(`${belt}-away`, belt);
    await eventually(() => page.title()).not.toContain('Held up');

    renameSync(out, `${out}-away`);
    for (let count = 0; count < 12; count++)
      renameInto(belt, `held-${count}.png`, encodePng(orange({ width: 64, height: 64 })));
    await page
      .locator('.headline', { hasText: 'Held up' })
      .getByText(/is not there any more.* 12 frames waiting/)
      .waitFor();
    renameSync(`${out}-away`, out);
    await heading('Keeping up');
    // The page asked while the store was away.
    page.problems.splice(0, Infinity, ...page.problems.filter((problem) => !/status of (404|503)/.test(problem)));
  });

  it('shows a lost connection, and recovers by itself', async () => {
    await page.getByRole('link', { name: 'Line', exact: true }).click();
    await page.locator('.tile').first().waitFor();
    await feed.stop();
    await page.getByRole('alert').getByText('Connection lost').waitFor();
    await heading('Not connected');
    feed = await startServing([...feedArgs, '--token', 'se+cret', '--port', new URL(feed.url).port]);
    await arrive('later.png', encodePng(orange({ index: 5 })));
    await page.getByText('Connected', { exact: true }).waitFor();
    // The browser itself reports each request that found no server.
    page.problems.splice(0, Infinity, ...page.problems.filter((problem) => !problem.includes('net::ERR_')));
  });

  it('says when the token has changed, and asks for the new one in a form', async () => {
    await feed.stop();
    feed = await startServing([...feedArgs, '--token', 'another', '--port', new URL(feed.url).port]);
    await page.getByRole('alert').getByText("The server's token has changed").waitFor();
    // Playwright answers the browser's password box only with credentials, which here are wrong.
    const visitor = await openPage(browser, page.url(), { httpCredentials: { username: 'me', password: 'se+cret' } });
    await visitor.getByLabel('Token').fill('another');
    await visitor.keyboard.press('Enter');
    await visitor.getByRole('heading', { name: 'Latest frames' }).waitFor();
    page.problems.splice(0, Infinity, ...page.problems.filter((problem) => !/net::ERR_|status of 401/.test(problem)));
  });
});
