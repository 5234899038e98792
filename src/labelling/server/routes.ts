// The labelling page's requests. They name pictures by id alone, so every path comes from a listing.
import { randomUUID } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod/mini';
import { FrameError, messageOf } from '../../shared/contracts/errors.ts';
import { problem } from '../../shared/service/guards.ts';
import { labelsSchema, markSchema, type State } from '../api.ts';
import type { Catalogue } from './catalogue.ts';
import type { Editor } from './editor.ts';
import type { Teacher } from './teacher.ts';

/** What the state says for as long as the server runs. */
export type Facts = Pick<State, 'places' | 'runLimit' | 'nextStep' | 'warnings'>;

const mostBodyBytes = 16 * 2 ** 20;
const headersOf = {
  thumbnail: { 'Content-Type': 'image/jpeg' },
  judgedThumbnail: { 'Content-Type': 'image/jpeg' },
  picture: { 'Content-Type': 'image/png' },
  tree: { 'Content-Type': 'application/octet-stream', 'Content-Encoding': 'gzip' },
};

async function bodyOf<Schema extends z.ZodMiniType>(c: Context, schema: Schema): Promise<z.output<Schema>> {
  const { data, error } = schema.safeParse(await c.req.json().catch(() => undefined));
  if (error) throw new HTTPException(400, { message: `The body is wrong: ${z.prettifyError(error)}` });
  return data;
}

export function labellingRoutes(catalogue: Catalogue, editor: Editor, teacher: Teacher, facts: Facts): Hono {
  const session = randomUUID();
  const entryOf = (c: Context) => catalogue.require(c.req.param('id'));

  /** Every change is answered with it too, so that the page need not wait for its next look. */
  function state(c: Context) {
    const changes = catalogue.changesSince(c.req.query('session') === session ? Number(c.req.query('since')) : 0);
    const warnings = [...facts.warnings, ...editor.warnings];
    return c.json<State>({ session, ...facts, ...changes, ...editor.titles, ...teacher.state, warnings });
  }

  /** The task is dropped if the page has scrolled on by its turn. The page's addresses hold the session and the model. */
  async function drawn(c: Context, task: keyof typeof headersOf, settings = catalogue.setup.settings) {
    const onTurn = () => {
      if (c.req.raw.signal.aborted) throw new FrameError('withdrawn', 'Nobody waits for it any more.');
    };
    const bytes = await catalogue.withOrder(entryOf(c), (order) =>
      catalogue.workers.run(task, { ...order, settings }, { urgent: true, onTurn }),
    );
    const headers = { ...headersOf[task], 'Cache-Control': 'private, max-age=86400' };
    return c.body(bytes as Uint8Array<ArrayBuffer>, 200, headers);
  }

  const tooLarge = (c: Context) => c.json(problem('too-large', 'The body is over the limit of 16 MiB.'), 413);
  return new Hono()
    .onError((error, c) =>
      c.json(problem('refused', messageOf(error)), error instanceof HTTPException ? error.status : 409),
    )
    .use(bodyLimit({ maxSize: mostBodyBytes, onError: tooLarge }))
    .get('/alive', (c) => c.body(null, 204))
    .get('/state', state)
    .get('/pictures/:id/thumbnail', (c) => drawn(c, 'thumbnail'))
    .get('/pictures/:id/objects', (c) => drawn(c, 'judgedThumbnail', teacher.settings))
    .get('/pictures/:id/picture', (c) => drawn(c, 'picture'))
    .get('/pictures/:id/tree', (c) => drawn(c, 'tree'))
    .get('/pictures/:id/marks', async (c) => c.json(await editor.marksOf(entryOf(c))))
    .post('/pictures/:id/marks', async (c) => {
      await editor.mark(entryOf(c), await bodyOf(c, markSchema));
      return state(c);
    })
    .post('/labels', async (c) => {
      const { ids, kind } = await bodyOf(c, labelsSchema);
      const entries = [...new Set(ids)].map((id) => catalogue.require(id));
      await editor.label(entries, kind ?? undefined);
      return state(c);
    })
    .post('/undo', (c) => editor.revert('undo').then(() => state(c)))
    .post('/redo', (c) => editor.revert('redo').then(() => state(c)))
    .post('/teach', (c) => {
      teacher.start();
      return state(c);
    })
    .post('/stop', (c) => {
      teacher.stop();
      return state(c);
    });
}
