// One run over time.
import { Hono } from 'hono';
import { type Line, type LineReport, rangeMinutes, type Timeline } from './api.ts';
import { assess, recentOf } from './progress.ts';
import { ifReadyWithin, lastAnswer, promptly } from './reuse.ts';
import type { RunWatch } from './run-watch.ts';
import type { StoreWatch } from './store-watch.ts';
import { timelineOf } from './timeline.ts';
import { toFrameRow, type WatchedRun } from './watched-run.ts';

const latestShown = 16;
// A step of the charts is drawn once its frames have had time to reach the record.
const recordLagMs = 500;
const troubledStoreMs = 300;

export function lineRoutes(runs: StoreWatch): Hono {
  const store = runs.store.address;
  const keptTimeline = lastAnswer<Timeline>();
  let names: string[] = [];

  async function lineOf(watch: RunWatch, index: WatchedRun, rangeMs: number): Promise<Line> {
    const { progress, latest } = assess(index, watch.producers);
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
      timelineOf(index.entries, { to, rangeMs, shortestMs: isOver ? 1000 : undefined, grades: grading?.grades }),
    );
    return {
      run: watch.outline,
      progress,
      recent: recentOf(latest),
      timeline,
      latest: latest.slice(0, latestShown).map(toFrameRow),
      grading,
      lastReject: index.lastReject && toFrameRow(index.lastReject),
    };
  }

  async function lineReport({ run, minutes }: Record<string, string>): Promise<LineReport> {
    const rangeMs = 60_000 * (rangeMinutes.find((each) => `${each}` === minutes) ?? rangeMinutes[0]);
    const { own } = runs;
    // What holds up this server's own feed may be the store, so its page does not wait for that.
    if (own && (run ?? own.name) === own.name && own.producers.some(({ problems }) => problems.length > 0)) {
      await ifReadyWithin(
        troubledStoreMs,
        own.current().catch(() => {}),
      );
      return { store, runs: names.length > 0 ? names : [own.name], line: await lineOf(own, own.held(), rangeMs) };
    }
    names = (await runs.runs()).filter((watch) => watch.run).map(({ name }) => name);
    if (names.length === 0) return { ...(await runs.state()), runs: names };
    const watch = await runs.require(run ?? names.find((name) => name === own?.name) ?? names[0]);
    return { store, runs: names, line: await lineOf(watch, await watch.current(), rangeMs) };
  }

  return new Hono().get(
    '/',
    promptly((c) => lineReport(c.req.query())),
  );
}
