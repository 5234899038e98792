// The Line view in Chromium: whether it tells the truth about a line. Most records are made up.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { addSwitch } from '../../src/shared/contracts/switches.ts';
import { smallPng } from '../support/archive.ts';
import { chromiumProgram } from '../support/browser.ts';
import { renameInto } from '../support/feed.ts';
import { asTaught, passed, rejected, startServing, writeRecord, writeReport } from '../support/monitor.ts';
import { cutOff, eventually, framesUntil, phone, storePage } from '../support/store-page.ts';

// Frames from the near future keep a made-up line from falling silent, however slow the test.
const still = -90;

const rejectedFor = (reason) => {
  const object = { number: 1, verdict: 'reject', score: 2, reason, box: { x: 8, y: 8, width: 32, height: 32 } };
  return { ...rejected, isFileless: true, details: { objects: [object], salientRegions: [] } };
};

describe.skipIf(!chromiumProgram())('the Line view', () => {
  const { cwd, out, visit, api } = storePage();
  const headline = (page) => page.locator('.headline');

  async function feedWith(name, frames, status = {}) {
    const folder = status.folder ?? `/${name}`;
    const run = await writeRecord(
      out,
      name,
      frames.map((frame) => ({ folder, ...frame })),
      { feed: folder },
    );
    await writeReport(run, { folder, ...status });
    await eventually(async () => (await api(`line?run=${name}`)).line?.progress.hasProducer).toBeDefined();
    return run;
  }

  async function startFeed(folder, ...words) {
    mkdirSync(join(cwd, folder), { recursive: true });
    const feed = await startServing(['feed', folder, '--out', out, '--concurrency', '1', ...words], { cwd });
    renameInto(join(cwd, folder), `${Date.now()}.png`, await smallPng());
    return feed;
  }

  it('follows a line through a kill, and through a restart with another setting', async () => {
    const feed = await startFeed('north', '--line', 'north');
    await eventually(async () => (await api('line')).line?.address).toEqual({ line: 'north' });
    const page = await visit('');
    await page.heading(/^north Keeping up$/);
    expect(page.url()).toMatch(/#\/\?line=north$/);
    const first = (await api('line')).line.run.name;

    await feed.stop('SIGKILL');
    await headline(page).getByText('Its feed has stopped').waitFor();
    await startFeed('north', '--line', 'north', '--method', 'ward');
    await page.heading(/^north Keeping up$/);
    expect((await api('line?line=north')).line.run.name).not.toBe(first);

    const earlier = await visit(`?run=${first}`);
    await earlier.getByRole('link', { name: 'now writes to the run' }).waitFor();
    expect(await earlier.locator('.headline code').count()).toBe(0);
  });

  it('names a fault of the store in words that stay the same', async () => {
    const feed = await startFeed('south', '--run', 'south');
    await eventually(async () => (await feed.api('line')).line?.latest.length).toBe(1);
    rmSync(join(out, 'south/frames'), { recursive: true });
    writeFileSync(join(out, 'south/frames'), '');
    renameInto(join(cwd, 'south'), 'held.png', await smallPng(2));
    const page = await visit('?run=south');
    await page.heading('Held up');
    expect(await headline(page).textContent()).toContain('is a file, not a folder');
    expect(await headline(page).textContent()).not.toContain('held.png');
    await feed.stop('SIGKILL');
  });

  it('gives each feed of a run its own state', async () => {
    await feedWith('shared', framesUntil(still, 20), { folder: '/a', line: 'left' });
    await feedWith('shared', framesUntil(200, 20), { folder: '/b', line: 'right' });
    await feedWith('shared', framesUntil(still, 20), { folder: '/c', line: 'top', hasStopped: true });
    const page = await visit('?run=shared');
    const feeds = () => page.getByRole('list', { name: 'Feeds' }).getByRole('listitem').allTextContents();
    await eventually(feeds).toEqual(['left Keeping up', 'right No frames arriving', 'top Feed has stopped']);
    expect(await page.locator('.headline.bad code').allTextContents()).toEqual([expect.stringContaining('feed /c ')]);
  });

  it('turns red with a bad lot, in the rate, the headline and the tab', async () => {
    await feedWith(
      'lot',
      framesUntil(still, 400, (place) => (place < 304 ? passed : rejected)),
    );
    const page = await visit('?run=lot');
    await page.heading('lot Reject rate is high: 96%');
    await eventually(() => page.title()).toBe('Reject rate is high: 96% · lot · segline');
    expect(await page.locator('.headline.bad p').textContent()).toBe(
      '96 of the last 100 were rejected, against 0.0% before.',
    );
    expect(await page.locator('.trend.bad .figure').textContent()).toMatch(/^96% 96 of the last 100 objects/);
  });

  it('leaves old files out of the rate, and lists just the frames that it counts', async () => {
    const kindOf = (place) => (place % 2 ? { ...rejected, isLive: false } : place % 20 === 0 ? rejected : passed);
    await feedWith('old', framesUntil(still, 400, kindOf));
    const page = await visit('?run=old');
    await page.heading('old Keeping up');
    expect(await page.region('Reject rate').textContent()).toMatch(/10% 10 of the last 100 objects(9\.\d|1[01])%, /);
    await page.getByRole('link', { name: '10 with a reject' }).click();
    await eventually(async () => (await page.listed()).length).toBe(10);
  });

  it('is not green while two files in five are broken, and says why', async () => {
    await feedWith(
      'broken',
      framesUntil(still, 5, (place) => ({ code: place % 2 ? 'truncated' : undefined })),
    );
    const page = await visit('?run=broken');
    await page.heading('Frames are failing');
    expect(await page.locator('.headline.bad p').textContent()).toBe(
      '2 of the last 5 frames failed. /broken/3.png is truncated.',
    );
  });

  it('shows a stopped camera and a refusing webhook together', async () => {
    await feedWith('both', framesUntil(200, 20), { undelivered: ['The webhook answers 500.'] });
    const page = await visit('?run=both');
    await page.heading('No frames arriving · Messages not delivered');
    expect(await headline(page).textContent()).toMatch(/Is the camera\?.*answers 500\./);
  });

  it("gives the last reject's reason and day, and holds it still under the pointer", async () => {
    const reason = '26% of its surface is unlike sound goods; juice allows 10%.';
    await feedWith(
      'last',
      framesUntil(3 * 86_400, 1, () => rejectedFor(`${reason} The frame's edge cuts it.`)),
    );
    const page = await visit('?run=last');
    const card = page.region('Last reject');
    await card.getByText(reason, { exact: true }).waitFor();
    expect(
      await card.locator('b').evaluate((words) => Number.parseFloat(getComputedStyle(words).fontSize)),
    ).toBeGreaterThan(20);
    expect(await card.locator('.banner').textContent()).toMatch(/reject, \d+ \w+, \d\d:/);

    await card.hover();
    await feedWith(
      'last',
      framesUntil(0, 1, () => ({ name: 'new.png', ...rejectedFor('It is too small.') })),
    );
    await page.locator('.tiles .tile[title="new.png"]').waitFor();
    await sleep(3200);
    expect(await card.textContent()).toContain(reason);
    await page.mouse.move(0, 0);
    await card.getByText('It is too small.').waitFor();
    expect(await card.locator('.banner').textContent()).toMatch(/reject, \d\d:/);
  });

  it("charts the camera against what was taught, and tells a drift and an unfit picture's cause", async () => {
    await feedWith(
      'lamp',
      framesUntil(still + 100, 100, () => ({ ...passed, camera: { ...asTaught, brightness: 0.5 } })).concat(
        framesUntil(still, 1, () => ({ ...passed, name: 'now.png' })),
      ),
    );
    const page = await visit('?run=lamp');
    await page.heading('Camera has drifted');
    expect(await page.locator('.trend.warn').allTextContents()).toEqual(['Brightness50% of the taught']);
    expect(await page.region('Sharpness').textContent()).toContain('100%');

    const camera = { ...asTaught, fit: false, cause: 'It is too dark. Check the lamps.' };
    await feedWith(
      'lamp',
      framesUntil(still - 10, 6, (place) => ({ name: `dark-${place}.png`, verdict: 'reject', objectCount: 0, camera })),
    );
    await page.heading('Pictures not fit to judge');
    expect(await headline(page).textContent()).toContain(
      `6 of the last 10 frames could not be judged. ${camera.cause}`,
    );
    await page.region('Last reject').getByText(camera.cause).click();
    await page.region('Verdict').getByText(camera.cause).waitFor();
  });

  it('marks a switch in the charts, and splits the totals by model', async () => {
    const modelOf = (place) =>
      place < 40 ? { ...rejected, model: 'a.json@11111111' } : { ...passed, model: 'b.json@22222222' };
    const run = await feedWith('switched', framesUntil(0, 100, modelOf));
    const recipe = {
      ...run.recipe,
      scoreLimit: 1.5,
      attachments: { model: [{ name: 'b.json', sha256: '2'.repeat(64) }] },
    };
    await addSwitch(run, { number: 1, at: new Date(Date.now() - 60_000).toISOString(), recipe });
    const page = await visit('?run=switched');
    await page.getByLabel(/^Reject rate over time; b.json@22222222, limit 1.5 from/).waitFor();
    expect(await page.region('Score').textContent()).toContain('over 1.5 rejects');

    const totals = await visit('runs/switched?by=model');
    await eventually(() => totals.locator('.totals tbody tr').allTextContents()).toEqual([
      'a.json@111111114040100% 400',
      'b.json@2222222260600% 00',
    ]);
  });

  it('keeps its captions whole and readable on a phone', async () => {
    const gradeCounts = { 'first class for export': 4, 'second class': 2 };
    await feedWith(
      'small',
      framesUntil(0, 4, (place) => ({
        name: `camera-north-2027-01-02-00000${place}.png`,
        ...passed,
        objectCount: 6,
        gradeCounts,
      })),
    );
    const page = await visit('?run=small', phone);
    await page.getByText('000003.png').waitFor();
    const captions = page.locator('.caption > span');
    expect(await cutOff(captions)).toEqual([]);
    expect(
      await captions.first().evaluate((each) => Number.parseFloat(getComputedStyle(each).fontSize)),
    ).toBeGreaterThan(12);
  });
});
