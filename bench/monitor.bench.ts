// How soon the page shows things, and what watching costs the line.
import { linkSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromiumProgram, openPage, startBrowser } from '../test/support/browser.ts';
import { killCommands, segline } from '../test/support/cli.ts';
import { startServing, writeRecord } from '../test/support/monitor.ts';
import { median, printTable, quantile } from './support/report.ts';

if (!chromiumProgram()) process.exit();
const rounds = Number(process.env.ROUNDS ?? 8);
const folder = mkdtempSync(join(tmpdir(), 'segline-bench-'));
const browser = await startBrowser();
await segline(['simulate', join(folder, 'samples'), '--count', '20']);
const samples = readdirSync(join(folder, 'samples')).filter((name) => name.endsWith('.png'));

async function startLine(name: string) {
  const [belt, out] = [join(folder, name), join(folder, `${name}-results`)];
  mkdirSync(belt);
  const feed = await startServing(['feed', belt, '--out', out, '--run', name]);
  let sent = 0;
  function send(): string {
    const frame = `${String(sent).padStart(6, '0')}.png`;
    linkSync(join(folder, 'samples', samples[sent++ % samples.length]), join(folder, 'draft'));
    renameSync(join(folder, 'draft'), join(belt, frame));
    return frame;
  }
  return { ...feed, out, send };
}

const spread = (what: string, times: number[], target: number) => ({
  what,
  'median, ms': Math.round(median(times)),
  'worst, ms': Math.round(quantile(times, 1)),
  'target, ms': target,
});

async function newResults(what: string, line: Awaited<ReturnType<typeof startLine>>, url: string) {
  const page = await openPage(browser, url);
  const delays = [];
  for (let frame = 0; frame < 12; frame++) {
    await sleep(Math.random() * 500);
    const name = line.send();
    const hasPicture = (title: string) =>
      document.querySelector(`.tile[title="${title}"] img`)?.naturalWidth > 0 && Date.now();
    const shownAt = await (await page.waitForFunction(hasPicture, name)).jsonValue();
    const { outcome } = (await line.api('line')).line.latest[0];
    delays.push(shownAt - Date.parse(outcome.finishedAt));
  }
  await page.close();
  return spread(what, delays, 1000);
}

async function slider(what: string, url: string, screen: object) {
  const page = await openPage(browser, url, screen);
  await page.locator('.tile').first().click();
  await page.locator('input[type=range]:enabled').waitFor();
  // From the event to the first task after the browser has painted, with no graphics card.
  const move = (share: number) => `new Promise((resolve) => {
    const [input, start] = [document.querySelector('input[type=range]'), performance.now()];
    input.value = Math.round(input.max * ${share});
    input.dispatchEvent(new Event('input', { bubbles: true }));
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  })`;
  const times = [];
  for (let step = 1; step <= 30; step++) {
    times.push(await page.evaluate(move(step / 30)));
    await sleep(30);
  }
  await page.close();
  return spread(what, times, 100);
}

async function promptness() {
  const line = await startLine('prompt');
  const monitor = await startServing(['monitor', '--out', line.out]);
  printTable('How soon the page shows it, at 512 × 512', [
    await newResults("a result and its picture, on the feed's page", line, line.url),
    await newResults("the same on the monitor's", line, monitor.url),
    await slider('a move of the slider, 1440 × 900 at twice the density', line.url, { deviceScaleFactor: 2 }),
    await slider('the same at 1920 × 1080', line.url, { viewport: { width: 1920, height: 1080 } }),
  ]);
  await Promise.all([line.stop(), monitor.stop()]);
}

/** A feed that always has more to do than it can, watched and unwatched by turns. */
async function cost() {
  const line = await startLine('busy');
  const page = await openPage(browser, line.url);
  // The page rests while it is out of sight.
  const show = (isShown: boolean) =>
    page.evaluate(`void Object.defineProperty(document, 'hidden', { value: ${!isShown}, configurable: true })`);
  const read = async (path: string) => (await fetch(line.url + path)).arrayBuffer();
  const seen = new Set<string>();
  async function askAsThePageDoes(until: number) {
    for (; performance.now() < until; await sleep(850)) {
      const { latest } = (await line.api('line')).line;
      const fresh = latest.slice(0, 2).filter(({ id }) => !seen.has(id) && seen.add(id));
      await Promise.all(fresh.map(({ id }) => read(`/api/runs/busy/frames/${id}/preview`)));
    }
  }
  const ways: Record<string, (until: number) => Promise<unknown>> = {
    unwatched: async () => {},
    'scraped, and the page open on another machine': (until) =>
      Promise.all([read('/metrics'), askAsThePageDoes(until)]),
    'scraped, and the browser on the same cores, with no graphics card': () =>
      Promise.all([read('/metrics'), show(true)]),
  };

  let sent = 0;
  const done = () => readdirSync(join(line.out, 'busy', 'frames')).length;
  const topUp = (count: number) => {
    for (; sent < count + 400; sent++) line.send();
  };
  topUp(0);
  await sleep(3000);
  const rates = Object.fromEntries(Object.keys(ways).map((way) => [way, [] as number[]]));
  for (let round = 0; round < rounds; round++) {
    for (const [way, watch] of Object.entries(ways)) {
      await show(false);
      topUp(done());
      await sleep(300);
      const [before, start] = [done(), performance.now()];
      await Promise.all([watch(start + 2500), sleep(2500)]);
      rates[way].push((1000 * (done() - before)) / (performance.now() - start));
    }
  }
  const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
  const rows = Object.entries(rates).map(([way, values]) => {
    const costs = values.map((rate, round) => 100 * (1 - rate / rates.unwatched[round]));
    const error = Math.sqrt(mean(costs.map((each) => (each - mean(costs)) ** 2)) / (rounds - 1));
    return { line: way, 'frames/s': mean(values), 'cost, %': mean(costs), 'standard error': error, 'target, %': 3 };
  });
  printTable('What watching costs a feed that keeps every core busy', rows);
  await Promise.all([page.close(), line.stop('SIGKILL')]);
}

async function largeRun() {
  const [out, now] = [join(folder, 'large'), Date.now()];
  const frames = Array.from({ length: 100_000 }, (_, place) => ({
    name: `lot-${place % 97}/frame-${place}.png`,
    receivedAt: now - 3_600_000,
    finishedAt: now - 30 * (100_000 - place),
    S: Math.random(),
    tags: { lane: `${place % 4}` },
  }));
  await writeRecord(out, 'large', frames);
  const monitor = await startServing(['monitor', '--out', out]);
  const page = await openPage(browser, `${monitor.url}/assets/licences.txt`);
  const queries = {
    'first opening': '',
    'by S': 'order=lowest-s',
    'its next page': 'order=lowest-s&page=2',
    'by name': 'order=name',
    'a name': 'name=frame-777',
    'a tag': 'tag=lane=3',
  };
  const rows = [];
  let first = '';
  for (const [what, query] of Object.entries(queries)) {
    const start = performance.now();
    await page.goto(`${monitor.url}/#/runs/large?${query}`);
    const changed = (last: string) => {
      const name = document.querySelector('.row-link')?.textContent;
      return name !== last && name;
    };
    first = await (await page.waitForFunction(changed, first)).jsonValue();
    rows.push({ what, ms: Math.round(performance.now() - start) });
  }
  printTable('A run of 100,000 frames, until the table shows', rows);
}

try {
  await promptness();
  await cost();
  await largeRun();
} finally {
  await browser.close();
  killCommands();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
