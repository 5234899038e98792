// One run over time.
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { Newest } from '../../runs/reports/newest.ts';
import { type Line, type LineReport, rangeMinutes, type Timeline } from './api.ts';
import { labelSwitches } from './grading.ts';
import { addressOf, runAt, withSuccessor } from './line-address.ts';
import { recentOf } from './progress.ts';
import { ifReadyWithin, lastAnswer, promptly } from './reuse.ts';
import type { RunWatch } from './run-watch.ts';
import type { StoreWatch } from './store-watch.ts';
import { timelineOf } from './timeline.ts';
import { type Row, toFrameRow, type WatchedRun } from './watched-run.ts';

const latestShown = 16;
// A step of the charts is drawn once its frames have had time to reach the record.
const recordLagMs = 500;
const troubledStoreMs = 300;

function newestItems({ items }: WatchedRun): Row[] {
  const newest = new Newest<Row>();
  for (const row of items.values()) newest.add(row);
  return newest.list();
}

export function lineRoutes(runs: StoreWatch): Hono {
  const store = runs.store.address;
  const keptTimeline = lastAnswer<Timeline>();
  let watches: RunWatch[] = [];

  async function lineOf(watch: RunWatch, index: WatchedRun, rangeMs: number): Promise<Line> {
    const { progress, latest, live } = watch.assess(index);
    const items = index.isTracked ? newestItems(index) : undefined;
    const grading = await watch.grading(index);
    // The charts move on every two seconds, and less often over hours, which are more work and show no more for it.
    const tickMs = Math.min(20_000, rangeMs / 150);
    const now = Math.floor((Date.now() - recordLagMs) / tickMs) * tickMs;
    // The charts of a run that is over end where it did.
    const lastAt = (latest[0]?.finishedAt ?? now) + 1;
    const isOver = progress.isFeed
      ? progress.condition === 'idle' && now - lastAt > rangeMs
      : ['finished', 'paused', 'cancelled'].includes(progress.condition);
    const to = isOver ? lastAt : now;
    const timeline = keptTimeline([watch.name, to, rangeMs, isOver && index.revision, grading], () =>
      timelineOf(index.entries, {
        to,
        rangeMs,
        shortestMs: isOver ? 1000 : undefined,
        grades: grading?.grades,
        goods: index.goods,
      }),
    );
    return {
      run: watch.outline,
      address: addressOf(watches, watch),
      progress: withSuccessor(progress, watches, watch),
      recent: recentOf({ latest, live, items }, progress.isFeed),
      timeline,
      latest: latest.slice(0, latestShown).map(toFrameRow),
      grading,
      lastReject: index.lastReject && toFrameRow(index.lastReject),
      latestItems: items?.slice(0, latestShown).map(toFrameRow),
      switches: labelSwitches(index.run, watch.switches),
    };
  }

  function watchAt({ run, line, folder }: Record<string, string>): RunWatch | undefined {
    if (run) return watches.find(({ name }) => name === run);
    if (line || folder) return runAt(watches, { line, folder });
    return watches.find((watch) => watch === runs.own) ?? watches[0];
  }

  function choices(): Pick<LineReport, 'runs' | 'lines'> {
    const addresses = watches.map((watch) => addressOf(watches, watch));
    return { runs: watches.map(({ name }) => name), lines: addresses.filter(({ run }) => !run) };
  }

  async function lineReport(query: Record<string, string>): Promise<LineReport> {
    const rangeMs = 60_000 * (rangeMinutes.find((each) => `${each}` === query.minutes) ?? rangeMinutes[0]);
    const { own } = runs;
    // What holds up this server's own feed may be the store, so its page does not wait for that.
    if (own?.producers.some(({ problems }) => problems.length > 0)) {
      if (!watches.includes(own)) watches = [own, ...watches];
      if (watchAt(query) === own) {
        await ifReadyWithin(
          troubledStoreMs,
          own.current().catch(() => {}),
        );
        return { store, ...choices(), line: await lineOf(own, own.held(), rangeMs) };
      }
    }
    watches = (await runs.runs()).filter((watch) => watch.run);
    if (watches.length === 0) return { ...(await runs.state()), ...choices() };
    const watch = query.run ? await runs.require(query.run) : watchAt(query);
    const place = query.line ? `line ${query.line}` : `folder ${query.folder}`;
    if (!watch) throw new HTTPException(404, { message: `No feed of the ${place} has written to ${store} yet.` });
    return { store, ...choices(), line: await lineOf(watch, await watch.current(), rangeMs) };
  }

  return new Hono().get(
    '/',
    promptly((c) => lineReport(c.req.query())),
  );
}
