// One frame: its stored files, and what is rebuilt from its input.
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Run } from '../../runs/record/run-file.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import { type Frame, frameKey } from '../../shared/contracts/frame.ts';
import { hasResult, type ResultSummary } from '../../shared/contracts/result.ts';
import { readDetails, readResult } from '../../shared/contracts/result-files.ts';
import { jsonType } from '../../shared/storage/stores/store.ts';
import type { Tasks } from '../../worker/pool/tasks.ts';
import type { FrameObjects, FrameReport, Unavailable } from './api.ts';
import { decidingLimitOf } from './grading.ts';
import { changedInput, changedKeptReference } from './input-check.ts';
import { levelCommand } from './level-command.ts';
import type { Rebuilder } from './rebuilder.ts';
import type { StoreWatch } from './store-watch.ts';
import type { WatchedRun } from './watched-run.ts';

type FrameOrder = Parameters<Tasks['frameTree']>[0];

const packed = { 'Content-Type': 'application/octet-stream', 'Content-Encoding': 'gzip' };
const joinedStrips = 'The picture is joined from several strips.';
const settled = { 'Cache-Control': 'private, max-age=300' };
const notFound = (message: string) => new HTTPException(404, { message });

/** The record's summary stands in for a result that was pruned or is damaged. */
async function shownResult(
  run: Run,
  frame: Frame,
  summary: ResultSummary,
): Promise<Pick<FrameReport, 'result' | 'problem'>> {
  const standIn = (problem: string) => ({
    result: { ...summary, objects: summary.details?.objects, regions: [], curve: [] },
    problem,
  });
  if (summary.isFileless) return standIn('Under --keep rejects, no pictures or regions were kept of this frame.');
  try {
    const result = await readResult(run.store, run.name, frame);
    if (!result) return standIn('Its files were pruned or removed from the store, so only its summary is left.');
    return Array.isArray(result.regions)
      ? { result: { ...summary, ...result } }
      : standIn('Its result.json is damaged: it holds no regions.');
  } catch (error) {
    if (error instanceof SyntaxError) return standIn(error.message);
    throw error;
  }
}

function itemsIn({ items }: WatchedRun, id: string): FrameReport['items'] {
  const found: FrameReport['items'] = {};
  for (const { item } of items.values()) {
    const number = item?.objectNumbers[item.frames.indexOf(id)];
    if (item && number) found[number] = item.item;
  }
  return found;
}

/** To be mounted under `:run` and `:id`. A request gives only those two: every path that is read comes from the store. */
export function frameRoutes(runs: StoreWatch, rebuilder: Rebuilder): Hono {
  const { store } = runs;

  async function find(c: Context) {
    const watch = await runs.require(c.req.param('run'));
    const id = c.req.param('id') ?? '';
    const index = await watch.holding(id);
    const entry = index.entries.get(id) ?? index.older.get(id);
    if (entry) return { ...entry, index, run: { ...index.run, recipe: await watch.recipeOf(index.run, entry.frame) } };
    const held = index.since === undefined ? '' : ' among its latest. "segline export" lists them all';
    throw notFound(`The run ${watch.name} has no frame ${id}${held}.`);
  }

  async function findSegmented(c: Context) {
    const { frame, outcome, run } = await find(c);
    if (!hasResult(outcome)) throw notFound(`${frame.name} has no result.`);
    // Nothing that is rebuilt is judged, so a model that this release cannot read is no obstacle.
    const { model: _model, grades: _grades, ...attachments } = run.recipe.attachments;
    const order = { store: store.address, run: run.name, recipe: { ...run.recipe, attachments }, frame };
    return { order, outcome, read: (file: string) => store.get(frameKey(run.name, frame, file)) };
  }

  /** A part that cannot be had is an ordinary answer, which the page shows. */
  const answer = (c: Context, headers: Record<string, string>, part: Promise<Uint8Array | string>) =>
    part.then(
      (body) => c.body(body as Uint8Array<ArrayBuffer>, 200, headers),
      (error: unknown) => c.json<Unavailable>({ unavailable: messageOf(error) }),
    );

  /** A level may still be in the process's memory when its input is gone, and its command would then fail. */
  async function rebuilt(
    c: Context,
    headers: Record<string, string>,
    rebuild: (order: FrameOrder) => Promise<Uint8Array | string>,
  ) {
    const { order } = await findSegmented(c);
    const unavailable = await changedInput(order.frame);
    return unavailable ? c.json<Unavailable>({ unavailable }) : answer(c, headers, rebuild(order));
  }

  return new Hono()
    .get('/', async (c) => {
      const { frame, outcome, run, index } = await find(c);
      const shown = hasResult(outcome) && (await shownResult(run, frame, outcome));
      const command = await levelCommand(run, frame);
      return c.json<FrameReport>({
        frame,
        outcome,
        ...shown,
        scoreLimit: decidingLimitOf(run.recipe),
        items: itemsIn(index, frame.id),
        levelCommand: command,
        commandProblem: run.recipe.strips ? joinedStrips : await changedKeptReference(frame),
      });
    })
    .get('/objects', async (c) => {
      const { order, outcome } = await findSegmented(c);
      const { objects = [] } = (await readDetails(store, order.run, order.frame, outcome)) ?? {};
      const { width, height, isFileless } = outcome;
      return c.json<FrameObjects>({ name: order.frame.name, width, height, isFileless, objects }, 200, settled);
    })
    .get('/preview', async (c) => {
      const bytes = await (await findSegmented(c)).read('preview.jpg');
      if (!bytes) return c.body(null, 204);
      return c.body(bytes as Uint8Array<ArrayBuffer>, 200, { 'Content-Type': 'image/jpeg', ...settled });
    })
    .get('/labels', async (c) => {
      const { outcome, read } = await findSegmented(c);
      const name = outcome.labels === 'labels.tif' ? 'labels.tif' : 'labels.png';
      const bytes = await read(name);
      if (!bytes) return c.json<Unavailable>({ unavailable: 'Its label map was removed from the store.' });
      const labels = { file: { name, bytes }, regionCount: outcome.regionCount };
      return answer(c, packed, rebuilder.run('frameLabels', labels, c.req.raw.signal));
    })
    .get('/picture', (c) =>
      rebuilt(c, { 'Content-Type': 'image/png' }, (order) => rebuilder.run('framePicture', order, c.req.raw.signal)),
    )
    .get('/tree', (c) => rebuilt(c, packed, (order) => rebuilder.run('frameTree', order, c.req.raw.signal)))
    .get('/levels/:regions{[1-9][0-9]{0,8}}', (c) =>
      rebuilt(c, { 'Content-Type': jsonType }, (order) =>
        rebuilder.run('frameLevel', { order, regions: Number(c.req.param('regions')) }, c.req.raw.signal),
      ),
    );
}
