// The three views of a line with a model, whose frames go through Redis and a worker into S3, in two browsers.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { encodePng } from '../../src/imaging/encode.ts';
import { classColours } from '../../src/imaging/pictures/class-colours.ts';
import { inks } from '../../src/monitor/browser/frame/inks.ts';
import { simulateExample } from '../../src/simulator/examples.ts';
import { writeFiles } from '../support/archive.ts';
import {
  chromiumProgram,
  drawnColours,
  firefoxProgram,
  openPage,
  startBrowser,
  startFirefox,
} from '../support/browser.ts';
import { killCommands, segline, startWorker } from '../support/cli.ts';
import { renameInto } from '../support/feed.ts';
import { startServing } from '../support/monitor.ts';
import { redisProgram, s3Program, startRedis, startS3 } from '../support/servers.ts';
import { eventually } from '../support/store-page.ts';
import { until } from '../support/until.ts';

const scene = { width: 192, height: 112, fruit: 2, diameter: 72 };
const example = (kind, index) => simulateExample(kind, { ...scene, index, defects: ['russet', 'rot'] });
const picture = (kind, index) => encodePng(example(kind, index).image);
const numbered = (folder, kind, from, count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`${folder}/${from + at}.png`, picture(kind, from + at)]),
  );

function markedExample(index) {
  const { image, objects } = example('sound', index);
  const mark = (isIn) => encodePng({ ...image, bands: 1, data: objects.map((object) => (isIn(object) ? 255 : 0)) });
  return {
    [`teach/marks/peel/${index}.png`]: mark((object) => object > 0),
    [`teach/marks/belt/${index}.png`]: mark((object) => object === 0),
  };
}

describe.skipIf(!redisProgram() || !s3Program())('a line with a model, over Redis and S3', () => {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'segline-verdicts-')));
  let redis, s3, monitor;

  beforeAll(async () => {
    writeFiles(cwd, {
      ...numbered('teach/sound', 'sound', 1, 24),
      ...numbered('teach/empty', 'empty', 31, 6),
      ...markedExample(1),
      ...numbered('check/sound', 'sound', 1, 3),
      ...numbered('check/faulty', 'faulty', 51, 3),
      // One of each in the wrong folder, so that the model seems to make a mistake of each kind.
      'check/sound/mouldy.png': picture('faulty', 60),
      'check/faulty/flawless.png': picture('sound', 4),
      'grades.json': JSON.stringify([{ grade: 'small', max: { widthMm: 10 } }, { grade: '<b>large' }]),
      'lots.csv': 'path,lot\ncheck/sound/1.png,9\ncheck/sound/2.png,9\ncheck/faulty/51.png,10\n',
    });
    const succeed = async (...words) => expect(await segline(words, { cwd })).toMatchObject({ status: 0 });
    [redis, s3] = await Promise.all([startRedis(), startS3(), succeed('teach', 'teach', '--model', 'model.json')]);
    const common = ['--model', 'model.json', '--score-limit', '3', '--out', s3.url, '--redis', redis.url];
    const graded = [...common, '--grades', 'grades.json', '--mm-per-pixel', '1'];
    mkdirSync(join(cwd, 'belt'));
    [monitor] = await Promise.all([
      startServing(['monitor', '--out', s3.url]),
      startServing(['feed', 'belt', '--run', 'oranges', '--line', 'east', ...graded], { cwd }),
      startWorker(redis.url),
      succeed('evaluate', 'check', '--run', 'proof', ...common),
      succeed('run', '--list', 'lots.csv', '--run', 'lots', ...graded),
    ]);
    for (const [name, kind, index] of [
      ['a', 'sound', 1],
      ['b', 'faulty', 51],
      ['c', 'empty', 31],
    ]) {
      renameInto(join(cwd, 'belt'), `${name}.png`, picture(kind, index));
    }
    await until("the feed's frames", async () => (await monitor.api('line?run=oranges')).line?.latest.length === 3);
  });
  afterAll(async () => {
    killCommands();
    await Promise.all([redis?.stop(), s3?.close()]);
    rmSync(cwd, { recursive: true, maxRetries: 3 });
  });

  describe.skipIf(!chromiumProgram())('in Chromium', () => {
    let browser, page;
    const listed = () => page.locator('.frames .row-link').allTextContents();
    const choose = (group, name) => page.getByRole('group', { name: group }).getByRole('button', { name }).click();
    const textOf = (name) => page.getByRole('region', { name, exact: true }).textContent();

    beforeAll(async () => {
      browser = await startBrowser();
      page = await openPage(browser, `${monitor.url}/#/?run=oranges`);
    });
    afterEach(() => expect(page.problems.splice(0)).toEqual([]));
    afterAll(() => browser?.close());

    it('leads with the reject rate and the grades, and marks a reject in words', async () => {
      await page.getByRole('heading', { name: /^east [A-Z]/ }).waitFor();
      await eventually(() => textOf('Reject rate')).toContain('25% 1 of the last 4 objects');
      await eventually(() => page.locator('.grade-shares a').allTextContents()).toEqual(['0% small', '75% <b>large']);
      expect(await page.locator('.tiles .rejected').allTextContents()).toEqual([
        expect.stringContaining('Reject 1 of 2b.png'),
      ]);
      await eventually(() =>
        page.locator('.tile img').evaluateAll((all) => all.filter((img) => img.naturalWidth).length),
      ).toBe(3);
      expect(await page.locator('.sorting canvas').count()).toBe(2);
    });

    it("draws objects, defects and classes as layers, and tells each object's reason", async () => {
      await page.getByRole('region', { name: 'Last reject' }).getByRole('link').click();
      await page.locator('input[type=range]:enabled').waitFor();
      await page.mouse.move(0, 0);
      const { result } = await monitor.api(new URL(page.url()).hash.slice(2));
      const [red, , blue] = classColours(Object.keys(result.classShares)).get('peel');
      // A canvas rounds the colours that are partly clear.
      const isPeel = (ink) =>
        ink >>> 24 === 140 && Math.abs((ink & 255) - red) + Math.abs(((ink >> 16) & 255) - blue) < 5;
      async function layers() {
        const colours = await drawnColours(page);
        return [[inks.pass, inks.reject], [inks.defectEdge]]
          .map((some) => some.every((ink) => colours.includes(ink)))
          .concat(colours.some(isPeel));
      }
      await eventually(layers).toEqual([true, true, false]);
      for (const key of 'odk') await page.keyboard.press(key);
      await eventually(layers).toEqual([false, false, true]);
      const beltInk = (canvas) =>
        canvas.getContext('2d').getImageData(0.04 * canvas.width, canvas.height / 2, 1, 1).data[3];
      expect(await page.locator('canvas[role=img]').evaluate(beltInk)).toBe(0);

      const rejected = result.objects.find(({ verdict }) => verdict === 'reject');
      const row = page.getByRole('region', { name: 'Objects' }).getByRole('button').first();
      for (const part of [
        `Object ${rejected.number}`,
        rejected.reason,
        rejected.score.toFixed(2),
        `${Number(rejected.widthMm.toPrecision(3))} mm`,
      ]) {
        expect(await row.textContent()).toContain(part);
      }
      await row.click();
      await eventually(() => drawnColours(page)).toContain(inks.chosenEdge);
      expect(await textOf('Verdict')).not.toContain('limit');
      await page.keyboard.press(']');
      expect(await page.locator('.levels code').textContent()).not.toMatch(/--model|--grades|--score-limit|--mm-per/);
    });

    it('filters by verdict and grade, sorts by score, and gives totals by lot', async () => {
      await page.getByRole('link', { name: 'Runs' }).click();
      await page.locator('tr', { hasText: '17%' }).getByRole('link', { name: 'lots' }).click();
      await page.getByLabel('Order').selectOption('Highest score first');
      await eventually(async () => (await listed())[0]).toBe('check/faulty/51.png');
      await choose('Verdict', 'Pass');
      await eventually(async () => (await listed()).sort()).toEqual(['check/sound/1.png', 'check/sound/2.png']);
      await choose('Verdict', 'Any');
      await choose('Grade', 'reject');
      await eventually(listed).toEqual(['check/faulty/51.png']);
      await choose('Totals by', 'lot');
      await eventually(() => page.locator('.totals td').allTextContents()).toEqual(
        [
          ['9', '2', '4', '0% 0', '0% 0', '100% 4', '0'],
          ['10', '1', '2', '50% 1', '0% 0', '50% 1', '0'],
        ].flat(),
      );
    });

    it("shows an evaluation's scores with the limit, and its mistakes in one click", async () => {
      await page.goto(`${monitor.url}/#/runs/proof`);
      await page.getByText('Limit 3', { exact: true }).waitFor();
      expect(await page.locator('.histogram .mistaken').count()).toBe(2);
      await page.getByRole('link', { name: /False rejects.*1 of 4/ }).click();
      await eventually(listed).toEqual(['mouldy.png']);
      await page.getByRole('link', { name: /Faults missed.*1 of 4/ }).click();
      await eventually(listed).toEqual(['flawless.png']);
    });
  });

  it.skipIf(!firefoxProgram())('shows the three views in Firefox', { timeout: 180_000 }, async ({ onTestFinished }) => {
    const browser = await startFirefox();
    onTestFinished(() => browser.close());
    const [page, problems] = [await browser.newPage(), []];
    page.on('pageerror', (error) => problems.push(error));
    const textsOf = (selector) => () => page.$$eval(selector, (all) => all.map((each) => each.textContent));
    await page.goto(`${monitor.url}/#/?run=oranges`);
    await eventually(textsOf('.grade-shares a')).toEqual(['0% small', '75% <b>large']);
    await eventually(() => page.$$eval('.tile img', (all) => all.filter((img) => img.naturalWidth).length)).toBe(3);
    expect(await page.$$('.sorting canvas')).toHaveLength(2);

    await page.click('.last-reject a');
    const slider = await page.waitForSelector('input[type=range]:enabled');
    await eventually(() => drawnColours(page)).toEqual(
      expect.arrayContaining([inks.pass, inks.reject, inks.defectEdge]),
    );
    await slider.click();
    await eventually(textsOf('.levels code')).toEqual([expect.stringMatching(/--regions \d+$/)]);
    await page.keyboard.press('ArrowRight');
    await eventually(textsOf('h1 .name')).toEqual(['c.png']);

    await page.keyboard.press('r');
    await page.locator('a[href="#/runs/proof"]').click();
    await page.locator('.mistakes a').click();
    await eventually(textsOf('.frames .row-link')).toEqual(['mouldy.png']);
    expect(problems).toEqual([]);
  });

  it("offers a paused feed a command that takes up its run, without the model's file", async () => {
    await segline(['runs', 'pause', 'oranges', '--out', s3.url]);
    rmSync(join(cwd, 'model.json'));
    const progress = async () => (await monitor.api('line?run=oranges')).line?.progress;
    const { command } = await until('the command', async () => (await progress())?.steps[0]);
    await startServing([...command.split(' ').slice(1), '--concurrency', '1']);
    renameInto(join(cwd, 'belt'), 'd.png', picture('sound', 2));
    await eventually(async () => (await progress())?.counts.accepted).toBe(4);
  });
});
