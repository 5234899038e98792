import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { openPage, startBrowser } from '../../test/support/browser.ts';
import { startServing } from '../../test/support/monitor.ts';

/** Runs `segline label source --examples examples` in a scratch folder, once `fill` has made the source there. */
export async function labelling<Filled, Value>(
  fill: (source: string) => Filled | Promise<Filled>,
  use: (session: { page: Page; cwd: string; filled: Filled; startedAt: number }) => Promise<Value>,
): Promise<Value> {
  const cwd = mkdtempSync(join(tmpdir(), 'segline-label-'));
  const filled = await fill(join(cwd, 'source'));
  const browser = await startBrowser();
  // A user's browser is open already.
  const page = await openPage(browser, 'about:blank');
  const startedAt = performance.now();
  const server = await startServing(['label', 'source', '--examples', 'examples'], { cwd });
  try {
    await page.goto(server.url);
    return await use({ page, cwd, filled, startedAt });
  } finally {
    await browser.close();
    await server.stop();
    rmSync(cwd, { recursive: true });
  }
}
