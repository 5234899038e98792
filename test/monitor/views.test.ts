// The page of a store with many kinds of run, in Chromium. Most records are made up, so that no test waits for a clock.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { encodePng } from '../../src/imaging/encode.ts';
import { readJson, smallPng, writeFiles } from '../support/archive.ts';
import { chromiumProgram } from '../support/browser.ts';
import { jsonLines, segline } from '../support/cli.ts';
import { enviFiles, writeRecord } from '../support/monitor.ts';
import { cells, paint } from '../support/scenes.ts';
import { eventually, framesUntil, phone, storePage } from '../support/store-page.ts';

const longTag = `grown by ${'a very long name '.repeat(12)}and its end`;

describe.skipIf(!chromiumProgram())('the page of a store', () => {
  const { cwd, out, ...monitor } = storePage();
  let page;

  const visit = async (hash, options?) => (page = await monitor.visit(hash, options));
  const heading = (name) => page.getByRole('heading', { name }).waitFor();
  const listed = () => page.locator('.frames .row-link').allTextContents();
  const scrollTop = () => page.locator('main').evaluate((main) => main.scrollTop);
  const run = async (name, ...words) =>
    jsonLines((await segline(['run', ...words, '--out', out, '--run', name, '--json'], { cwd })).stdout);
  const frameOf = (name, { result }) => `runs/${name}/frames/${readJson(result).id}`;

  beforeAll(async () => {
    const tagsOf = (place) => ({ lot: `2026-${place % 3}`, ...(place === 0 && { note: longTag }) });
    const more = (place) => ({
      S: ((place * 37) % 150) / 150,
      tags: tagsOf(place),
      code: place % 50 === 49 ? 'corrupt' : undefined,
    });
    await writeRecord(out, 'night', framesUntil(600, 150, more));
  });

  it('stays on the line that it showed, by address, link and key, and is loud when that stops', async () => {
    await writeRecord(out, 'east', framesUntil(200, 20), { feed: '/east' });
    await eventually(async () => (await monitor.api('line')).line?.run.name).toBe('east');
    await visit('');
    await heading('east No frames arriving');
    expect(page.url()).toMatch(/#\/\?run=east$/);
    await eventually(() => page.title()).toBe('No frames arriving · east · segline');
    expect(await page.locator('.headline.bad code').textContent()).toBe(`segline feed /east --out ${out} --run east`);

    await writeRecord(out, 'west', framesUntil(0, 20), { feed: '/west' });
    await eventually(async () => (await monitor.api('line')).line?.run.name).toBe('west');
    for (const goBack of [
      () => page.keyboard.press('l'),
      () => page.getByRole('link', { name: 'Line', exact: true }).click(),
    ]) {
      await page.keyboard.press('r');
      await heading('Runs');
      await goBack();
      await heading('east No frames arriving');
    }
    await page.reload();
    await heading('east No frames arriving');
  });

  it('sees a run stall in the list, though nothing more is written', async () => {
    // Its record is old, and its slow frames make five minutes of silence usual. Those end in a moment.
    const last = Date.now() - 297_000;
    const frames = Array.from({ length: 9 }, (_, place) => ({
      name: `${place}.png`,
      receivedAt: last - 400_000,
      finishedAt: place < 5 ? last - 60_000 * place : undefined,
    }));
    vi.setSystemTime(last);
    await writeRecord(out, 'killed', frames).finally(() => vi.useRealTimers());
    await visit('runs');
    await page.locator('tr', { hasText: 'killed' }).getByText('Stalled').waitFor();
    await page.getByRole('link', { name: 'killed' }).click();
    await page.getByText(`segline runs resume killed --out ${out}`).waitFor();
  });

  it('gives no share of a listing that was cut short', async () => {
    await writeRecord(out, 'cut', framesUntil(100, 5), { isListed: false });
    await visit('runs/cut');
    await heading('Stalled');
    expect(await page.getByLabel('Progress').textContent()).toMatch(/^5done. 5 of 5 frames listed so far done/);
  });

  it('shows a retried run as a finished archive, as `runs status` does', async () => {
    writeFiles(cwd, { 'there/a.png': await smallPng() });
    await run('retried', 'there', 'missing');
    writeFiles(cwd, { 'missing/b.png': await smallPng(2) });
    await segline(['runs', 'retry', 'retried', '--out', out]);
    await visit('runs/retried');
    await heading(/retried Finished$/);
    await page.getByText(/^Archive/).waitFor();
    expect((await segline(['runs', 'status', 'retried', '--out', out])).stdout).toMatch(/finished/i);
  });

  it("follows a sorted list with Next, and returns to its rows with the frame's marked", async () => {
    await visit('runs/night?order=lowest-s&tag=lot');
    await page.locator('.row-link').nth(30).scrollIntoViewIfNeeded();
    const [rows, top] = [await listed(), await scrollTop()];
    expect(top).toBeGreaterThan(500);
    await page.locator('.row-link').nth(30).click();
    await page.getByText('only its summary is left').waitFor();
    await page.goBack();
    await eventually(() => page.locator('tr[aria-current] .row-link').allTextContents()).toEqual([rows[30]]);
    expect([await listed(), await scrollTop()]).toEqual([rows, top]);

    await page.locator('.row-link').last().click();
    await heading(` ${rows[47]}`);
    await page.keyboard.press('ArrowRight');
    const next = (await monitor.api('runs/night?order=lowest-s&page=2')).frames[0].name;
    await heading(` ${next}`);
    await page.goBack();
    await eventually(async () => (await listed())[0]).toBe(next);
    expect((await page.locator('tr[aria-current]').boundingBox()).y).toBeGreaterThan(0);
  });

  it('opens a new page of frames at its top', async () => {
    await visit('runs/night?order=name');
    await page.getByRole('button', { name: 'More frames' }).click();
    await eventually(async () => (await listed())[0]).toBe('48.png');
    expect((await page.locator('.row-link').first().boundingBox()).y).toBeGreaterThan(0);
  });

  it('counts each status within the other filters, and finds and shows a long tag', async () => {
    await visit('runs/night');
    const counts = () => page.getByRole('group', { name: 'Status' }).getByRole('button').allTextContents();
    await eventually(counts).toEqual(['All 150', 'Segmented 147', 'Failed 3']);
    await page.getByLabel('Tag').fill('lot 2026-1');
    await eventually(counts).toEqual(['All 50', 'Segmented 49', 'Failed 1']);
    await page.getByLabel('Tag').fill('long name and');
    await eventually(listed).toEqual(['0.png']);
    const isCut = (tag) => tag.scrollWidth > tag.clientWidth;
    expect(await page.locator('.tag', { hasText: longTag }).evaluate(isCut)).toBe(false);
  });

  it('steps on from a damaged result', async () => {
    writeFiles(cwd, { 'pair/a.png': await smallPng(), 'pair/b.png': await smallPng(2) });
    const first = (await run('pair', 'pair')).find(({ input }) => input.endsWith('a.png'));
    const path = frameOf('pair', first);
    writeFileSync(join(dirname(first.result), 'result.json'), '{"ver');
    await visit(path);
    await page.getByText('result.json is damaged').waitFor();
    await page.keyboard.press('ArrowRight');
    await heading('b.png');
  });

  it.each([
    ['--bands', '', ['--bands', '400-430nm,480-510nm']],
    ['bad bands', 'bbl = {1,1,1,1,0,0,0,0,1,1,1,1}', []],
  ])('leaves a gap in a spectrum for %s', async (_, header, words) => {
    const wavelengths = `wavelength = {${Array.from({ length: 12 }, (_, band) => 400 + 10 * band).join()}}\nwavelength units = nm\n`;
    const name = `cube-${words.length}`;
    writeFiles(cwd, enviFiles(name, cells(32, 32, 12, { Type: Uint8Array }), wavelengths + header));
    await visit(frameOf(name, (await run(name, `${name}.hdr`, ...words))[0]));
    await page.locator('.measures').waitFor();
    await page.keyboard.press('.');
    const plot = page.getByLabel("The region's spectrum").locator('.uplot');
    /** Whether anything is drawn in colour at each of these shares of the axis. */
    const isInked = (element, shares) => {
      const [canvas, over] = [element.querySelector('canvas'), element.querySelector('.u-over')];
      return shares.map((share) => {
        const { data } = canvas
          .getContext('2d')
          .getImageData(over.offsetLeft + share * over.clientWidth, over.offsetTop, 1, over.clientHeight);
        return data.some((blue, at) => at % 4 === 2 && blue > 150);
      });
    };
    await eventually(() => plot.evaluate(isInked, [0.15, 0.35, 0.5, 0.65, 0.85])).toEqual([
      true,
      false,
      false,
      false,
      true,
    ]);
  });

  it('shows the pixels of a depth map that have no reading unlike any distance', async () => {
    writeFiles(cwd, { 'depth.png': encodePng(paint(64, 64, 1, (x) => (x < 32 ? 0 : 20 * x), Uint16Array)) });
    await visit(frameOf('depth', (await run('depth', 'depth.png', '--nodata', '0'))[0]));
    await page.locator('input[type=range]:enabled').waitFor();
    const isGreyAt = (canvas, offsets) =>
      offsets.map((offset) => {
        const [red, , blue] = canvas
          .getContext('2d')
          .getImageData(canvas.width / 2 + offset, canvas.height / 2, 1, 1).data;
        return Math.abs(red - blue) < 8;
      });
    expect(await page.locator('.backdrop').evaluate(isGreyAt, [-100, 20])).toEqual([false, true]);
  });

  it('on a phone, keeps each of the latest frames in its place, and the page still', async () => {
    const arrive = (name) =>
      writeRecord(
        out,
        'tapped',
        framesUntil(0, 1, () => ({ name })),
        { feed: '/tapped' },
      );
    await writeRecord(out, 'tapped', framesUntil(1, 16), { feed: '/tapped' });
    await visit('?run=tapped', phone);
    const tile = page.locator('.tile[title="9.png"]');
    await tile.scrollIntoViewIfNeeded();
    const [box, top] = [await tile.boundingBox(), await scrollTop()];
    for (const name of ['a.png', 'b.png', 'c.png']) await arrive(name);
    await eventually(() =>
      page.locator('.tile[title="a.png"], .tile[title="b.png"], .tile[title="c.png"]').count(),
    ).toBe(3);
    expect(await scrollTop()).toBe(top);
    await page.touchscreen.tap(box.x + box.width / 2, box.y + box.height / 2);
    await heading(' 9.png');
  });

  it('on a phone, shows the first frame of a line that had none, and a failed one once it is done', async () => {
    const arrive = (frames) => writeRecord(out, 'early', frames, { feed: '/early' });
    await arrive([]);
    await eventually(async () => (await monitor.api('line?run=early')).line?.run.name).toBe('early');
    await visit('?run=early', phone);
    await heading('No frame is done yet');
    await arrive(framesUntil(0, 1, () => ({ code: 'corrupt' })));
    await page.locator('.tile', { hasText: 'The file is damaged' }).waitFor();
    await arrive(framesUntil(0, 1));
    await page.locator('.tile', { hasNotText: 'damaged' }).waitFor();
  });

  it('says so where a view cannot be drawn, and goes on to another', async () => {
    await writeRecord(
      out,
      'odd',
      framesUntil(600, 1, () => ({ S: 'high' })),
    );
    await eventually(async () => (await monitor.api('runs/odd')).matches).toBe(1);
    await visit('runs/odd');
    await page.getByRole('alert').getByText('The page could not draw this').waitFor();
    await page.keyboard.press('r');
    await page.getByRole('link', { name: 'night' }).waitFor();
  });

  it('fits a narrow phone, and gives most of an upright wall screen to the frames', async () => {
    await visit('?run=night', phone);
    await page.locator('.tile').first().waitFor();
    for (const width of [320, 360]) {
      await page.setViewportSize({ width, height: 640 });
      const edges = await page
        .locator('.top a, .connection')
        .evaluateAll((parts) =>
          parts.flatMap((part) => [
            part.getBoundingClientRect().left,
            part.getBoundingClientRect().left + part.scrollWidth - 1,
          ]),
        );
      expect([0, ...edges, width]).toEqual([0, ...edges, width].sort((a, b) => a - b));
      await eventually(() => page.locator('main').evaluate((main) => main.scrollWidth)).toBe(width);
    }
    await page.setViewportSize({ width: 1080, height: 1920 });
    const tiles = await page.locator('.tiles').boundingBox();
    expect([tiles.height > 960, tiles.y + tiles.height < 1920]).toEqual([true, true]);
  });

  it.each(['fr-CA', 'es-ES', 'ko-KR'])(
    'writes whole times on its axes, clear of one another, in %s',
    async (locale) => {
      await visit('runs', { locale, timezoneId: 'UTC' });
      await page.evaluate(() => {
        const { prototype } = CanvasRenderingContext2D;
        const draw = Reflect.get(prototype, 'fillText');
        window.labels = [];
        prototype.fillText = function (text, x, y) {
          const isTime = this.textAlign === 'center' && this.canvas === document.querySelector('canvas');
          if (isTime) window.labels.push({ text, x, half: this.measureText(text).width / 2, room: this.canvas.width });
          draw.call(this, text, x, y);
        };
      });
      // A single digit of hours is what a cut by count goes wrong on.
      const from = Date.parse('2026-01-01T09:00:00Z');
      for (const [seconds, timeStyle] of [
        [20, 'medium'],
        [280, 'short'],
      ]) {
        const frames = Array.from({ length: seconds }, (_, at) => ({
          name: `${at}`,
          receivedAt: from,
          finishedAt: from + 1000 * at,
        }));
        await writeRecord(out, `${locale}-${seconds}`, frames);
        await page.evaluate(
          (name) => Object.assign(location, { hash: `#/?run=${name}` }) && window.labels.splice(0),
          `${locale}-${seconds}`,
        );
        await heading(`${locale}-${seconds} Finished`);
        const times = await page.evaluate(
          ([times, timeStyle]) =>
            times.map((time) => new Date(time).toLocaleTimeString(undefined, { timeStyle, hourCycle: 'h23' })),
          [frames.map(({ finishedAt }) => finishedAt), timeStyle],
        );
        await eventually(() => page.evaluate(() => window.labels.length)).toBeGreaterThan(0);
        const labels = [
          ...new Map((await page.evaluate(() => window.labels)).map((label) => [label.text, label])).values(),
        ];
        expect(times).toEqual(expect.arrayContaining(labels.map(({ text }) => text)));
        const edges = [0, ...labels.flatMap(({ x, half }) => [x - half, x + half]), labels[0].room];
        expect(edges).toEqual(edges.toSorted((a, b) => a - b));
      }
    },
  );
});
