// The list of runs, and one run's frames.
import { Hono } from 'hono';
import { retryCommand } from '../../runs/reports/next-steps.ts';
import { type Neighbours, pageSize, type RunList, type RunReport } from './api.ts';
import { evaluationOf } from './evaluation.ts';
import { countChoices, findFrames, type ListQuery, listQuerySchema, searchFrames, sorted } from './frame-list.ts';
import { assess } from './progress.ts';
import { lastAnswer, promptly } from './reuse.ts';
import { causesOf, tagsOf, totalsOf } from './run-facts.ts';
import type { StoreWatch } from './store-watch.ts';
import { type Row, toFrameRow, type WatchedRun } from './watched-run.ts';

const versionOf = ({ run, revision }: WatchedRun) => [run.name, run.createdAt, revision];

function factsOf(index: WatchedRun) {
  const entries = [...index.entries.values()];
  const evaluation = index.hasVerdicts ? evaluationOf(entries) : undefined;
  return { causes: causesOf(entries), ...tagsOf(entries), evaluation, objects: index.countObjects() };
}

export function runRoutes(runs: StoreWatch): Hono {
  const keptFrames = lastAnswer<Row[]>();
  const keptSearch = lastAnswer<Row[]>();
  const keptChoices = lastAnswer<RunReport['choices']>();
  const keptFacts = lastAnswer<ReturnType<typeof factsOf>>();
  const keptTotals = lastAnswer<RunReport['totals']>();
  const search = (index: WatchedRun, query: ListQuery) =>
    keptSearch([versionOf(index), query.cause, query.name, query.tag], () =>
      searchFrames(index.entries.values(), query),
    );
  const find = (index: WatchedRun, query: ListQuery) =>
    keptFrames([versionOf(index), query], () => findFrames(search(index, query), query));

  /** With `at`, the page is the one that holds that frame. */
  async function runReport(
    name: string | undefined,
    { page, at = '', by, ...filters }: Record<string, string>,
  ): Promise<RunReport> {
    const watch = await runs.require(name);
    const index = await watch.current();
    const { progress } = assess(index, watch.producers);
    const { objects, ...facts } = keptFacts(versionOf(index), () => factsOf(index));
    const query = listQuerySchema.parse({ order: 'newest', ...filters });
    const rows = find(index, query);
    const place = rows.indexOf(index.entries.get(at) as Row);
    const wanted = place >= 0 ? place / pageSize + 1 : Number(page) || 1;
    const shown = Math.max(1, Math.min(Math.floor(wanted), Math.ceil(rows.length / pageSize)));
    return {
      run: { ...watch.outline, objects },
      progress,
      grading: await watch.grading(index),
      ...facts,
      retryCommand: retryCommand(index.run, progress),
      totals: by ? keptTotals([versionOf(index), by], () => totalsOf(index.entries.values(), by)) : undefined,
      choices: keptChoices([versionOf(index), { ...query, order: '' }], () =>
        countChoices(search(index, query), query),
      ),
      matches: rows.length,
      page: shown,
      frames: rows.slice((shown - 1) * pageSize, shown * pageSize).map(toFrameRow),
    };
  }

  async function neighbours(
    { run, id = '' }: Record<string, string>,
    filters: Record<string, string>,
  ): Promise<Neighbours> {
    const index = await (await runs.require(run)).current();
    const [row, query] = [index.entries.get(id), listQuerySchema.parse(filters)];
    if (!row) return {};
    const rows = find(index, query);
    // A frame that has left its list, as a pending one does, keeps the place that it would have.
    const list = rows.includes(row) ? rows : sorted([row, ...rows], query.order);
    const place = list.indexOf(row);
    return { previous: list[place - 1]?.frame.id, next: list[place + 1]?.frame.id };
  }

  const runList = async (): Promise<RunList> => ({ ...(await runs.state()), runs: await runs.summaries() });
  return new Hono()
    .get('/', promptly(runList))
    .get(
      '/:run',
      promptly((c) => runReport(c.req.param('run'), c.req.query())),
    )
    .get(
      '/:run/frames/:id/neighbours',
      promptly((c) => neighbours(c.req.param(), c.req.query())),
    );
}
