// One frame: its stored files, and what is rebuilt from its input.
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { methodRevision } from '../../segmentation/parameters.ts';
import { frameKey } from '../../shared/contracts/frame.ts';
import { hasResult } from '../../shared/contracts/result.ts';
import { readResult } from '../../shared/contracts/result-files.ts';
import { jsonType } from '../../shared/storage/stores/store.ts';
import type { FrameReport, Unavailable } from './api.ts';
import { levelCommand } from './level-command.ts';
import { type Rebuilder, whyUnavailable } from './rebuilder.ts';
import type { StoreWatch } from './store-watch.ts';

const packed = { 'Content-Type': 'application/octet-stream', 'Content-Encoding': 'gzip' };
const notFound = (message: string) => new HTTPException(404, { message });

export async function requireWatch(runs: StoreWatch, name = '') {
  const watch = await runs.find(name);
  if (!watch) throw notFound(`${runs.store.address} holds no run named ${name}.`);
  return watch;
}

function neighboursOf(id: string, ids: Iterable<string>): Pick<FrameReport, 'previous' | 'next'> {
  const all = [...ids];
  const place = all.indexOf(id);
  return { previous: all[place - 1], next: all[place + 1] };
}

/** To be mounted under `:run` and `:id`. A request gives only those two: every path that is read comes from the store. */
export function frameRoutes(runs: StoreWatch, rebuilder: Rebuilder): Hono {
  const { store } = runs;

  async function find(c: Context) {
    const watch = await requireWatch(runs, c.req.param('run'));
    const id = c.req.param('id') ?? '';
    const index = await watch.holding(id);
    const entry = index.entries.get(id);
    if (entry) return { ...entry, index, run: index.run };
    const held = index.since === undefined ? '' : ' among its latest. "segline export" lists them all';
    throw notFound(`The run ${watch.name} has no frame ${id}${held}.`);
  }

  async function findSegmented(c: Context) {
    const { frame, outcome, run } = await find(c);
    if (!hasResult(outcome)) throw notFound(`${frame.name} has no result.`);
    const order = { store: store.address, run: run.name, recipe: run.recipe, frame };
    return { order, outcome, read: (file: string) => store.get(frameKey(run.name, frame, file)) };
  }

  /** A part that cannot be had is an ordinary answer, which the page shows. */
  const answer = (c: Context, headers: Record<string, string>, part: Promise<Uint8Array | string>) =>
    part.then(
      (body) => c.body(body as Uint8Array<ArrayBuffer>, 200, headers),
      (error: unknown) => c.json<Unavailable>({ unavailable: whyUnavailable(error) }),
    );

  return new Hono()
    .get('/', async (c) => {
      const { frame, outcome, index, run } = await find(c);
      const result = hasResult(outcome) ? await readResult(store, run.name, frame) : undefined;
      const report: FrameReport = { frame, outcome, result, levelCommand: levelCommand(run, frame) };
      return c.json({ ...report, ...neighboursOf(frame.id, index.entries.keys()) });
    })
    .get('/preview', async (c) => {
      const bytes = await (await findSegmented(c)).read('preview.jpg');
      if (!bytes) return c.body(null, 204);
      return c.body(bytes as Uint8Array<ArrayBuffer>, 200, {
        'Content-Type': 'image/jpeg',
        'Cache-Control': 'private, max-age=300',
      });
    })
    .get('/labels', async (c) => {
      const { outcome, read } = await findSegmented(c);
      const name = outcome.labels === 'labels.tif' ? 'labels.tif' : 'labels.png';
      const bytes = await read(name);
      if (!bytes) return c.json<Unavailable>({ unavailable: 'Its label map was removed from the store.' });
      const labels = { file: { name, bytes }, regionCount: outcome.regionCount };
      return answer(c, packed, rebuilder.run('frameLabels', labels, c.req.raw.signal));
    })
    .get('/picture', async (c) => {
      const { order } = await findSegmented(c);
      return answer(c, { 'Content-Type': 'image/png' }, rebuilder.run('framePicture', order, c.req.raw.signal));
    })
    .get('/tree', async (c) => {
      const { order } = await findSegmented(c);
      if (order.recipe.methodRevision !== methodRevision) {
        return c.json<Unavailable>({
          unavailable: 'Another release segmented it, whose hierarchy this one cannot rebuild.',
        });
      }
      return answer(c, packed, rebuilder.run('frameTree', order, c.req.raw.signal));
    })
    .get('/levels/:regions{[1-9][0-9]{0,8}}', async (c) => {
      const level = { order: (await findSegmented(c)).order, regions: Number(c.req.param('regions')) };
      return answer(c, { 'Content-Type': jsonType }, rebuilder.run('frameLevel', level, c.req.raw.signal));
    });
}
