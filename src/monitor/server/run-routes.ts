// The list of runs, and one run's frames.
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { retryCommand } from '../../runs/reports/next-steps.ts';
import { type ItemReport, type Neighbours, pageSize, type RunList, type RunReport, type TotalsRow } from './api.ts';
import { evaluationOf } from './evaluation.ts';
import { countChoices, findFrames, type ListQuery, listQuerySchema, searchFrames, sorted } from './frame-list.ts';
import { decidingLimitOf } from './grading.ts';
import { withSuccessor } from './line-address.ts';
import { lastAnswer, promptly } from './reuse.ts';
import { causesOf, tagsOf } from './run-facts.ts';
import type { RunWatch } from './run-watch.ts';
import type { StoreWatch } from './store-watch.ts';
import { pageWithin, totalsOf, totalsPage } from './totals.ts';
import { type Row, toFrameRow, type WatchedRun } from './watched-run.ts';

const versionOf = ({ run, revision }: WatchedRun) => [run.name, run.createdAt, revision];

const listsItems = ({ isTracked }: WatchedRun, { rows }: ListQuery) => isTracked && rows !== 'frames';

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
  const keptTotals = lastAnswer<TotalsRow[]>();
  const search = (watch: RunWatch, index: WatchedRun, query: ListQuery) =>
    keptSearch([versionOf(index), { ...query, status: '', verdict: '', grade: '', order: '' }], () =>
      searchFrames((listsItems(index, query) ? index.items : index.entries).values(), query, watch.grouping),
    );
  const find = (watch: RunWatch, index: WatchedRun, query: ListQuery) =>
    keptFrames([versionOf(index), query], () => findFrames(search(watch, index, query), query));

  /** With `at`, the page is the one that holds that frame. */
  async function runReport(name: string | undefined, asked: Record<string, string>): Promise<RunReport> {
    const { page, at = '', by } = asked;
    const watch = await runs.require(name);
    const index = await watch.current();
    const progress = withSuccessor(watch.assess(index).progress, await runs.runs(), watch);
    const grading = await watch.grading(index);
    const { objects, ...facts } = keptFacts(versionOf(index), () => factsOf(index));
    const query = listQuerySchema.parse({ order: 'newest', ...asked });
    const rows = find(watch, index, query);
    const place = rows.indexOf((index.entries.get(at) ?? index.items.get(at)) as Row);
    const shown = pageWithin(place >= 0 ? place / pageSize + 1 : Number(page), rows.length, pageSize);
    const totals =
      by && keptTotals([versionOf(index), by, grading], () => totalsOf(index, by, watch.grouping, grading?.grades));
    return {
      run: { ...watch.outline, objects },
      progress,
      grading,
      ...facts,
      retryCommand: retryCommand(index.run, progress),
      totals: totals ? totalsPage(totals, asked) : undefined,
      rows: listsItems(index, query) ? 'items' : 'frames',
      choices: keptChoices([versionOf(index), { ...query, order: '' }], () =>
        countChoices(search(watch, index, query), query),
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
    const watch = await runs.require(run);
    const index = await watch.current();
    const row = index.entries.get(id) ?? index.items.get(id);
    const query = listQuerySchema.parse({ ...filters, rows: row?.item ? '' : 'frames' });
    if (!row) return {};
    const rows = find(watch, index, query);
    // A frame that has left its list, as a pending one does, keeps the place that it would have.
    const list = rows.includes(row) ? rows : sorted([row, ...rows], query.order);
    const place = list.indexOf(row);
    return { previous: list[place - 1]?.frame.id, next: list[place + 1]?.frame.id };
  }

  async function itemReport({ run, id = '' }: Record<string, string>): Promise<ItemReport> {
    const watch = await runs.require(run);
    const index = await watch.current();
    const { item, frame } = index.items.get(id) ?? {};
    if (!item || !frame) throw new HTTPException(404, { message: `The run ${watch.name} holds no item ${id}.` });
    return { item, scoreLimit: decidingLimitOf(await watch.recipeOf(index.run, frame)) };
  }

  const runList = async (): Promise<RunList> => ({ ...(await runs.state()), runs: await runs.summaries() });
  return new Hono()
    .get('/', promptly(runList))
    .get(
      '/:run',
      promptly((c) => runReport(c.req.param('run'), c.req.query())),
    )
    .get(
      '/:run/items/:id',
      promptly((c) => itemReport(c.req.param())),
    )
    .get(
      '/:run/:rows{frames|items}/:id/neighbours',
      promptly((c) => neighbours(c.req.param(), c.req.query())),
    );
}
