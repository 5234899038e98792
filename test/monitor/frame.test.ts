// What a model found, in Chromium: a frame of six fruit, items, and evaluations.
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { patchesOf } from '../../src/imaging/pictures/patches.ts';
import { inks } from '../../src/monitor/browser/frame/inks.ts';
import { writeFiles } from '../support/archive.ts';
import { chromiumProgram, drawnColours } from '../support/browser.ts';
import { segline } from '../support/cli.ts';
import { startServing, writeRecord } from '../support/monitor.ts';
import { eventually, framesUntil, isInView, phone, storePage } from '../support/store-page.ts';
import { until } from '../support/until.ts';

const [width, height] = [288, 192];
const scene = `--width ${width} --height ${height} --diameter 56`;

describe.skipIf(!chromiumProgram())('what a model found', () => {
  const { cwd, out, visit, api } = storePage();
  const succeed = async (words) => expect(await segline(words.split(' '), { cwd })).toMatchObject({ status: 0 });
  let faulty;

  /** The address and the result of the frame with the highest score. */
  async function worstOf(run) {
    await until(`the run ${run}`, async () => (await api(`runs/${run}`)).progress?.condition === 'finished');
    const path = `runs/${run}/frames/${(await api(`runs/${run}?order=highest-score`)).frames[0].id}`;
    return { path, ...(await api(path)) };
  }

  async function open(path, options?) {
    const page = await visit(path, options);
    await page.locator('input[type=range]:enabled').waitFor();
    const stage = await page.locator('.stage').boundingBox();
    const scale = 0.96 * Math.min(stage.width / width, stage.height / height);
    /** Where a point of the frame lies while all of it shows. */
    const at = ({ x, y }) => [
      stage.x + stage.width / 2 + (x + 0.5 - width / 2) * scale,
      stage.y + stage.height / 2 + (y + 0.5 - height / 2) * scale,
    ];
    return Object.assign(page, { at });
  }

  beforeAll(async () => {
    await succeed(`simulate teach --examples --count 12 ${scene} --fruit 6 --defects patch`);
    await succeed('teach teach --model oranges.json');
    cpSync(join(cwd, 'teach/faulty'), join(cwd, 'copy'), { recursive: true });
    writeFiles(cwd, { 'grades.json': JSON.stringify([{ grade: 'juice', max: { score: null, defectShare: 0.001 } }]) });
    const common = `--model oranges.json --out ${out} --concurrency 1`;
    await succeed(`evaluate teach ${common} --run plain`);
    await succeed(`evaluate teach ${common} --run graded --grades grades.json --mm-per-pixel 0.5`);
    await succeed(`run copy ${common} --run copy`);
    rmSync(join(cwd, 'copy'), { recursive: true });
    faulty = await worstOf('graded');
  }, 240_000);

  it("tells the bound that decided, and a defect's own size, with its card in view", async () => {
    const page = await open(faulty.path);
    expect(await page.region('Verdict').textContent()).not.toContain('limit');
    expect(await page.region('Objects').getByRole('button').first().textContent()).toMatch(
      /of its surface .*; juice allows 0.1%/,
    );

    const defects = faulty.result.regions.filter(({ defect }) => defect);
    const [largest] = defects.toSorted((a, b) => b.area - a.area);
    const whole = patchesOf(defects).find(({ labels }) => labels.includes(largest.label));
    const object = faulty.result.objects.find(({ number }) => number === largest.object);
    await page.mouse.move(...page.at(largest.centroid));
    const told = await page.locator('.tip', { hasText: 'Defect' }).textContent();
    const [, area, share, number] = /([\d.]+) mm² · ([\d.]+)% of object (\d+)/.exec(told).map(Number);
    expect([area / (whole.area * 0.5 ** 2), share / 100 / (whole.area / object.area), number]).toEqual([
      expect.closeTo(1, 1),
      expect.closeTo(1, 1),
      object.number,
    ]);
    expect(await isInView(page.region('Region'))).toBe(true);
  });

  it('hatches a defect, and tints nothing', async () => {
    const page = await open(faulty.path);
    await page.keyboard.press('o');
    const pinkOnly = async () =>
      (await drawnColours(page)).filter((ink) => (ink & 255) > 240 && ((ink >> 8) & 255) < 50 && ink >>> 24 < 255);
    await eventually(() => drawnColours(page)).toContain(inks.defectEdge);
    expect(await pinkOnly()).toEqual([]);
  });

  it('keeps a corner under the pointer as it zooms, and brings a chosen object into view', async () => {
    const page = await open(faulty.path);
    const [x, y] = page.at({ x: 1, y: 1 });
    /** How far from the pointer the picture's corner lies, in the frame's pixels. */
    async function cornerOffset() {
      const scale = Number.parseInt(await page.getByLabel('Magnification').textContent()) / 100;
      return page.locator('.backdrop').evaluate(
        (canvas, [x, y, scale]) => {
          const box = canvas.getBoundingClientRect();
          const { data } = canvas.getContext('2d').getImageData(0, y - box.top, canvas.width, 1);
          return (x - box.left - data.findIndex((value, at) => at % 4 === 3 && value > 0) / 4) / scale;
        },
        [x, y, scale],
      );
    }
    await page.mouse.move(x, y);
    await page.mouse.wheel(0, -800);
    await eventually(async () => Number.parseInt(await page.getByLabel('Magnification').textContent())).toBeGreaterThan(
      1000,
    );
    expect(await cornerOffset()).toBeCloseTo(1.5, 0);

    const farthest = faulty.result.objects.toSorted(
      (a, b) => b.centroid.x + b.centroid.y - a.centroid.x - a.centroid.y,
    )[0];
    await page.getByRole('button', { name: `Object ${farthest.number}` }).click();
    await eventually(() => drawnColours(page)).toContain(inks.chosenEdge);
  });

  it('numbers and marks the fruit where the input is gone', async () => {
    const page = await visit((await worstOf('copy')).path);
    await page.getByText('The stored preview stands in').waitFor();
    // The tags are of the colours of their verdicts.
    await eventually(() => drawnColours(page)).toContain(inks.pass);
    await page.getByRole('button', { name: 'Object 3' }).click();
    await eventually(() => drawnColours(page)).toContain(inks.chosenEdge);
  });

  it('keeps the level through a reload, and not through a step', async () => {
    const page = await open(`${faulty.path}?order=highest-score`);
    await page.getByLabel('Level').press('Home');
    await eventually(() => page.url()).toContain('regions=1');
    await page.reload();
    await page.locator('.levels output').getByText('1 region', { exact: true }).waitFor();
    await page.getByRole('button', { name: 'Next' }).click();
    await page.getByText('This is the published level').waitFor();
  });

  it('lists the objects of a frame whose files were not kept', async () => {
    await succeed(`run teach/sound --model oranges.json --out ${out} --run spared --keep rejects --score-limit 50`);
    await worstOf('spared');
    const { id } = (await api('runs/spared')).frames.find(({ outcome }) => outcome.isFileless);
    const page = await visit(`runs/spared/frames/${id}`);
    await page.getByText('no pictures or regions were kept').waitFor();
    expect(await page.region('Objects').getByRole('button').count()).toBe(6);
    await eventually(() => drawnColours(page)).toContain(inks.pass);
    expect(page.problems).toEqual([]);
  });

  it('counts items once, and leads from one to its views and back', async () => {
    await succeed(`simulate belt ${scene} --fruit 3 --speed 48 --items 4 --defects none`);
    await succeed(`run belt --model oranges.json --out ${out} --run tracked --track --concurrency 1`);
    const page = await visit('runs/tracked');
    await page.getByText('of 4 items rejected').waitFor();
    const [id] = await page.listed();
    expect(await page.listed()).toHaveLength(4);
    const { item } = await api(`runs/tracked/items/${encodeURIComponent(id)}`);
    await page.getByRole('link', { name: id }).click();
    await page.region('Verdict').getByText(item.reason).waitFor();
    await eventually(() => page.region('Views').locator('.crop').count()).toBe(item.views);

    await page.region('Views').getByRole('link', { name: 'Worst' }).click();
    const chosen = page.region('Objects').locator('div:has([aria-pressed=true])');
    await chosen.getByRole('link', { name: 'Its item' }).click();
    await page.heading(`Item ${id}`);

    const line = await visit('?run=tracked');
    await line.heading('Latest items');
    expect(await line.region('Reject rate').textContent()).toContain('of 4 items');
  });

  it("shows a piece at the frame's edge as partial, and counts it nowhere", async () => {
    await succeed(`simulate edge ${scene} --fruit 1 --speed 16 --items 1 --defects none`);
    await succeed(`run edge --model oranges.json --out ${out} --run edge --concurrency 1`);
    await worstOf('edge');
    const { id, outcome } = (await api('runs/edge')).frames.find((frame) => frame.outcome.verdict === 'partial');
    expect(outcome.objectCount).toBe(0);
    const page = await open(`runs/edge/frames/${id}`);
    expect(await page.region('Verdict').textContent()).toMatch(/Partial.*It is in no total/);
    expect(await page.region('Objects').textContent()).toContain("The frame's edge hides most of it.");
  });

  it('gives a small defect a cause of one place', async () => {
    const { path, result } = await worstOf('plain');
    const small = result.objects.find(({ verdict, defectCount }) => verdict === 'reject' && defectCount > 0);
    expect(small.defectShare).toBeLessThan(0.1);
    const row = (await open(path)).region('Objects').getByRole('button', { name: `Object ${small.number}` });
    expect(await row.textContent()).toMatch(/a (patch|spot|part of it) is/i);
  });

  it('advises no made-up frames to a feed with a model', async () => {
    mkdirSync(join(cwd, 'camera'));
    const feed = await startServing(
      ['feed', 'camera', '--model', 'oranges.json', '--out', out, '--run', 'real', '--concurrency', '1'],
      { cwd },
    );
    await until('its report', async () => (await api('line?run=real')).line?.progress.hasProducer);
    const page = await visit('?run=real');
    await page
      .locator('.headline')
      .getByText(`has reached ${join(cwd, 'camera')}`)
      .waitFor();
    expect(await page.locator('.headline').textContent()).not.toContain('simulate');
    await feed.stop();
  });

  it('shows the verdict without scrolling on a phone', async () => {
    const page = await open(faulty.path, phone);
    expect(await isInView(page.region('Verdict'))).toBe(true);
  });

  it('keeps the names of classes whole, and their shares at 100%', async () => {
    const classShares = { Schalenbeschaedigung: 0.3356, peel: 0.3356, stalk: 0.2556, unknown: 0.0732 };
    await writeRecord(
      out,
      'classes',
      framesUntil(600, 1, () => ({ classShares })),
    );
    const panel = (await visit((await worstOf('classes')).path)).region('Classes');
    await panel.waitFor();
    const shares = (await panel.locator('dd').allTextContents()).map(Number.parseFloat);
    expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(100, 6);
    const heights = await panel.locator('dt').evaluateAll((all) => all.map((each) => each.clientHeight));
    expect(new Set(heights).size).toBe(1);
  });

  it('lets the limit of an evaluation be dragged, with both errors and the flag', async () => {
    const page = await visit('runs/plain');
    const card = page.region('Evaluation');
    const { x, y, width, height } = await card.locator('.halves').boundingBox();
    const { evaluation } = await api('runs/plain');
    await card.getByText('Limit 1', { exact: true }).hover({ force: true });
    await page.mouse.down();
    for (const share of [0.01, 0.8]) {
      await page.mouse.move(x + share * width, y + height / 2, { steps: 3 });
      const limit = Number(/^--score-limit (.+)/.exec(await card.locator('code').textContent())[1]);
      const reach = Number.parseFloat(await card.locator('.ticks span').last().textContent());
      expect(limit / reach).toBeCloseTo(share, 2);
      const { sound, faulty } = evaluation.scores;
      expect(await card.locator('.mistakes .mistake-rate').allTextContents()).toEqual([
        expect.stringContaining(` ${sound.filter((score) => score > limit).length} of 12 sound frames95% interval`),
        expect.stringContaining(` ${faulty.filter((score) => score <= limit).length} of 6 faulty frames95% interval`),
      ]);
    }
    const levels = (truth) => card.locator(`.histogram.${truth} .level`).allTextContents();
    expect(await levels('sound')).toEqual(await levels('faulty'));
  });

  it("tells the grades' errors from those of the score", async () => {
    const page = await visit('runs/graded');
    const { count } = (await api('runs/graded')).evaluation.mistakes.faulty;
    await page.region('With the grades').getByText(`${count} of 6 faulty frames`).waitFor();
    await page.region('Evaluation').getByRole('heading', { name: 'without the grades' }).waitFor();
  });

  it('lists evaluations apart, by model, folder and errors', async () => {
    const page = await visit('runs');
    const table = page.getByRole('table').filter({ hasText: 'False rejects' });
    await eventually(() => table.locator('tbody tr').allTextContents()).toEqual(
      Array(2).fill(expect.stringMatching(/Evaluation on .*teach · model oranges.json@\w{8}.* of 12.* of 6/)),
    );
    expect(await table.textContent()).not.toContain('Reject rate');
  });
});
