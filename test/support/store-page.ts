// A monitor on a store of its own, and one Chromium for all of a suite's visits to it.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { openPage, startBrowser } from './browser.ts';
import { killCommands } from './cli.ts';
import { startServing } from './monitor.ts';

export const eventually = (read) => expect.poll(read, { timeout: 30_000 });
export const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** One a second, the last of them `ago` seconds ago. */
export const framesUntil = (ago, count, more = (_place) => ({})) =>
  Array.from({ length: count }, (_, place) => {
    const finishedAt = Date.now() - 1000 * (ago + count - 1 - place);
    return { name: `${place}.png`, receivedAt: finishedAt - 50, finishedAt, ...more(place) };
  });

/** The texts of the elements that hide a part of what they hold, or reach past the screen's side. */
export const cutOff = (elements) =>
  elements.evaluateAll((all) =>
    all
      .filter((each) => each.scrollWidth > each.clientWidth + 1 || each.getBoundingClientRect().right > innerWidth)
      .map((each) => each.textContent),
  );

export const isInView = (element) =>
  element.evaluate((each) => {
    const { top, bottom } = each.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  });

/** Call it within a `describe`. */
export function storePage() {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'segline-page-')));
  const out = join(cwd, 'results');
  let browser, monitor;
  beforeAll(async () => {
    [browser, monitor] = await Promise.all([startBrowser(), startServing(['monitor', '--out', out])]);
  });
  afterAll(async () => {
    await browser?.close();
    killCommands();
    rmSync(cwd, { recursive: true, maxRetries: 3 });
  });

  /** The page closes with the test. */
  async function visit(hash: string, options?) {
    const page = await openPage(browser, `${monitor.url}/#/${hash}`, options);
    onTestFinished(() => page.close());
    return Object.assign(page, {
      heading: (name) => page.getByRole('heading', { name }).waitFor(),
      region: (name) => page.getByRole('region', { name, exact: true }),
      listed: () => page.locator('.frames .row-link').allTextContents(),
    });
  }
  return { cwd, out, visit, api: (path: string) => monitor.api(path) };
}
