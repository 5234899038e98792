// The line, the list of runs, and one run's frames.
import { Hono } from 'hono';
import { type LineReport, pageSize, type RunList, type RunReport, rangeMinutes, type Timeline } from './api.ts';
import { retryCommand } from './commands.ts';
import { facetsOf, findFrames, frameQuerySchema } from './frame-list.ts';
import { requireWatch } from './frame-routes.ts';
import { assess } from './progress.ts';
import { ifReadyWithin, lastAnswer } from './reuse.ts';
import type { StoreWatch } from './store-watch.ts';
import { timelineOf } from './timeline.ts';
import { isFeed, type Row, toFrameRow } from './watched-run.ts';

// A long record is answered with 202 until it is read, so that the browser can tell slow from lost.
const patienceMs = 1500;
const latestShown = 16;
const tickMs = 2000;
// A step of the charts is drawn once its frames have had time to reach the record.
const recordLagMs = 500;

export function runRoutes(runs: StoreWatch, ownRun?: string): Hono {
  const store = runs.store.address;
  const keptTimeline = lastAnswer<Timeline>();
  const keptFrames = lastAnswer<Row[]>();
  const keptFacets = lastAnswer<ReturnType<typeof facetsOf>>();

  return new Hono()
    .get('/line', async (c) => {
      const watches = (await runs.runs()).filter((watch) => watch.run);
      const names = watches.map(({ name }) => name);
      const asked = c.req.query('run');
      const watch = asked
        ? await requireWatch(runs, asked)
        : (watches.find(({ name }) => name === ownRun) ?? watches[0]);
      if (!watch) return c.json<LineReport>({ store, runs: names });
      const index = await ifReadyWithin(patienceMs, watch.current());
      if (!index || !watch.summary) return c.body(null, 202);

      const { progress, recent, latest } = assess(index);
      const rangeMs = 60_000 * (rangeMinutes.find((minutes) => `${minutes}` === c.req.query('minutes')) ?? 5);
      const now = Math.floor((Date.now() - recordLagMs) / tickMs) * tickMs;
      // The charts of a run that is over end where it did.
      const lastAt = Math.ceil(((latest[0]?.finishedAt ?? now) + 1) / tickMs) * tickMs;
      const isOver = isFeed(index.run)
        ? progress.condition === 'idle' && now - lastAt > rangeMs
        : !['running', 'stalled'].includes(progress.condition);
      const to = isOver ? lastAt : now;
      const timeline = keptTimeline([watch.name, to, rangeMs, isOver && index.revision], () =>
        timelineOf(index.rows, to, rangeMs),
      );
      const line = {
        run: watch.summary,
        progress,
        recent,
        timeline,
        latest: latest.slice(0, latestShown).map(toFrameRow),
      };
      return c.json<LineReport>({ store, runs: names, line });
    })
    .get('/runs', async (c) => c.json<RunList>({ store, runs: await runs.summaries() }))
    .get('/runs/:run', async (c) => {
      const watch = await requireWatch(runs, c.req.param('run'));
      const index = await ifReadyWithin(patienceMs, watch.current());
      if (!index || !watch.summary) return c.body(null, 202);

      const query = frameQuerySchema.parse(c.req.query());
      const state = [watch.name, index.run.createdAt, index.revision];
      const found = keptFrames([...state, { ...query, page: 0 }], () => findFrames(index, query));
      const page = Math.min(query.page, Math.max(1, Math.ceil(found.length / pageSize)));
      return c.json<RunReport>({
        run: watch.summary,
        progress: assess(index).progress,
        ...keptFacets(state, () => facetsOf(index)),
        retryCommand: retryCommand(index.run),
        matches: found.length,
        page,
        frames: found.slice((page - 1) * pageSize, page * pageSize).map(toFrameRow),
      });
    });
}
