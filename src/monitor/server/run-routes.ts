// The line, the list of runs, and one run's frames.
import { type Context, Hono } from 'hono';
import { commandFor } from '../../runs/reports/commands.ts';
import { type LineReport, pageSize, type RunList, type RunReport, rangeMinutes, type Timeline } from './api.ts';
import { facetsOf, findFrames, frameQuerySchema } from './frame-list.ts';
import { requireWatch } from './frame-routes.ts';
import { assess } from './progress.ts';
import { ifReadyWithin, lastAnswer } from './reuse.ts';
import type { StoreWatch } from './store-watch.ts';
import { timelineOf } from './timeline.ts';
import { outlineOf, type Row, toFrameRow } from './watched-run.ts';

const patienceMs = 3000;
const latestShown = 16;
// A step of the charts is drawn once its frames have had time to reach the record.
const recordLagMs = 500;

/** A long record or a slow store is answered with 202 for now, so that the browser never takes old figures for new. */
const promptly = (report: (c: Context) => Promise<object>) => async (c: Context) => {
  const ready = await ifReadyWithin(patienceMs, report(c));
  return ready ? c.json(ready) : c.body(null, 202);
};

export function runRoutes(runs: StoreWatch, ownRun?: string): Hono {
  const store = runs.store.address;
  const keptTimeline = lastAnswer<Timeline>();
  const keptFrames = lastAnswer<Row[]>();
  const keptFacets = lastAnswer<ReturnType<typeof facetsOf>>();

  async function lineReport(c: Context): Promise<LineReport> {
    const names = (await runs.runs()).filter((watch) => watch.run).map(({ name }) => name);
    const name = c.req.query('run') ?? names.find((each) => each === ownRun) ?? names[0];
    if (!name || names.length === 0) return { ...(await runs.state()), runs: names };
    const watch = await requireWatch(runs, name);
    const index = await watch.current();

    const { progress, recent, latest } = assess(index);
    const rangeMs = 60_000 * (rangeMinutes.find((minutes) => `${minutes}` === c.req.query('minutes')) ?? 5);
    // The charts move on every two seconds, and less often over hours, which are more work and show no more for it.
    const tickMs = Math.min(20_000, rangeMs / 150);
    const now = Math.floor((Date.now() - recordLagMs) / tickMs) * tickMs;
    // The charts of a run that is over end where it did.
    const lastAt = (latest[0]?.finishedAt ?? now) + 1;
    const isOver = index.isFeed
      ? progress.condition === 'idle' && now - lastAt > rangeMs
      : !['running', 'stalled'].includes(progress.condition);
    const to = isOver ? lastAt : now;
    const timeline = keptTimeline([name, to, rangeMs, isOver && index.revision], () =>
      timelineOf(index.rows, to, rangeMs, isOver ? 1000 : undefined),
    );
    const shown = latest.slice(0, latestShown).map(toFrameRow);
    return {
      store,
      runs: names,
      line: { run: outlineOf(index.run, index.isFeed), progress, recent, timeline, latest: shown },
    };
  }

  async function runReport(c: Context): Promise<RunReport> {
    const index = await (await requireWatch(runs, c.req.param('run'))).current();
    const { run, revision } = index;
    const query = frameQuerySchema.parse(c.req.query());
    const state = [run.name, run.createdAt, revision];
    const found = keptFrames([...state, { ...query, page: 0 }], () => findFrames(index, query));
    const page = Math.min(query.page, Math.max(1, Math.ceil(found.length / pageSize)));
    return {
      run: outlineOf(run, index.isFeed),
      progress: assess(index).progress,
      ...keptFacets(state, () => facetsOf(index)),
      retryCommand: commandFor('runs retry', run),
      matches: found.length,
      page,
      frames: found.slice((page - 1) * pageSize, page * pageSize).map(toFrameRow),
    };
  }

  const runList = async (): Promise<RunList> => ({ ...(await runs.state()), runs: await runs.summaries() });
  return new Hono()
    .get('/line', promptly(lineReport))
    .get('/runs', promptly(runList))
    .get('/runs/:run', promptly(runReport));
}
