// A run's totals, filters and failures in Chromium, on a made-up record.
import { beforeAll, describe, expect, it } from 'vitest';
import { chromiumProgram } from '../support/browser.ts';
import { passed, rejected, writeRecord } from '../support/monitor.ts';
import { cutOff, eventually, framesUntil, isInView, phone, storePage } from '../support/store-page.ts';

describe.skipIf(!chromiumProgram())('the view of a run', () => {
  const { out, visit } = storePage();
  const lots = (page) => page.locator('.totals .row-link').allTextContents();

  beforeAll(async () => {
    const numbered = Array.from({ length: 600 }, (_, place) => ({
      ...(place % 300 === 7 ? rejected : passed),
      tags: { lot: `${place % 300}`, grower: place < 300 ? 'X' : 'Van Dam' },
      salientCount: 1,
      salientArea: place,
    }));
    const others = [
      { name: 'upper.png', ...rejected, tags: { lot: 'A' } },
      { name: 'upper-sound.png', ...passed, tags: { lot: 'A' } },
      { name: 'lower.png', ...rejected, tags: { lot: 'a' } },
      { name: 'lower-sound.png', ...passed, tags: { lot: 'a' } },
      { name: 'waiting.png', finishedAt: undefined, tags: { lot: 'A' } },
      { name: `${'a-long-folder/'.repeat(14)}end.png`, code: 'truncated' },
    ];
    const all = [...numbered, ...others];
    await writeRecord(
      out,
      'lots',
      framesUntil(600, all.length, (place) => all[place]),
    );
  });

  it('sorts its totals by any column, and reaches every lot', async () => {
    const page = await visit('runs/lots?by=lot');
    const sortBy = (name) => page.locator('.totals thead').getByRole('button', { name }).click();
    await eventually(async () => (await lots(page))[0]).toBe('0');
    const first = await lots(page);
    await page.getByLabel('Pages of totals').getByLabel('Next page').click();
    await eventually(async () => new Set([...first, ...(await lots(page))]).size).toBe(303);
    await sortBy('Reject rate');
    await eventually(async () => (await lots(page))[0]).toBe('7');
    await sortBy('Reject rate');
    await eventually(async () => (await lots(page))[0]).toBe('0');
    await sortBy('Pending');
    await eventually(() => page.locator('.totals tbody tr').first().locator('td').allTextContents()).toEqual([
      'A',
      '3',
      '1',
      '2',
      '50% 1',
      '0',
    ]);
  });

  it("brings a lot's frames into view with the filters kept, and keeps the totals on the way back", async () => {
    const page = await visit('runs/lots?by=lot&sort=-rejects&verdict=reject');
    await page.locator('.totals').getByRole('button', { name: 'A', exact: true }).click();
    await eventually(page.listed).toEqual(['upper.png']);
    expect(await isInView(page.locator('.frames .row-link'))).toBe(true);
    await page.locator('.frames .row-link').click();
    await page.locator('h1').getByRole('link', { name: 'lots' }).click();
    await eventually(async () => (await lots(page))[0]).toBe('7');
    expect(await page.listed()).toEqual(['upper.png']);
  });

  it.each([
    ['lot=7 grower=X', ['7.png']],
    ['grower=van dam, lot=7', ['307.png']],
    ['lot=A', ['upper-sound.png', 'upper.png', 'waiting.png']],
  ])('finds the tags %s', async (text, names) => {
    const page = await visit('runs/lots');
    await page.getByLabel('Tag').fill(text);
    await eventually(page.listed).toEqual(names);
  });

  it('shows the figure that it is sorted by', async () => {
    const page = await visit('runs/lots?order=salient', phone);
    await eventually(async () => (await page.listed())[0]).toBe('599.png');
    expect(await page.getByText('599 px in 1').isVisible()).toBe(true);
  });

  it('takes every one of several quick presses of an arrow', async () => {
    const page = await visit('runs/lots?order=name');
    await page.getByRole('link', { name: '0.png', exact: true }).click();
    await page.heading(' 0.png');
    const press = (key) => page.evaluate((key) => dispatchEvent(new KeyboardEvent('keydown', { key })), key);
    await Promise.all([...Array(12).fill('ArrowRight'), 'ArrowLeft', 'ArrowLeft'].map(press));
    await page.heading(' 10.png');
    await eventually(() => page.getByRole('button', { name: 'Next' }).isEnabled()).toBe(true);
    expect(await page.locator('h1 .name').textContent()).toBe('10.png');
  });

  it('names a failure in words, with the whole of its advice', async () => {
    const page = await visit('runs/lots');
    const cause = page.region('Failures').getByRole('button', { name: /^The file is cut short.*is truncated\.$/ });
    await cause.waitFor();
    expect(await cutOff(cause.locator('*'))).toEqual([]);
    await cause.click();
    await eventually(async () => (await page.listed()).length).toBe(1);
    await page.locator('.frames .row-link').click();
    await page.heading('The file is cut short');
  });

  it.each(['runs', 'runs/lots?by=lot&sort=-failed&order=highest-score'])(
    'cuts no table of %s on a phone',
    async (hash) => {
      const page = await visit(hash, phone);
      await page.locator('td.number').first().waitFor();
      expect(await cutOff(page.locator('main, .sheet, .causes, td:visible'))).toEqual([]);
    },
  );
});
