// POST /frames and GET /frames/ID.
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod/mini';
import { messageOf } from '../../shared/contracts/errors.ts';
import { problem } from '../../shared/service/guards.ts';
import type { Feed } from './feed.ts';
import { Refusal } from './posted.ts';

const largestBody = 16_384;
const waitSeconds = { usual: 30, longest: 300 };
const form = 'Post JSON such as {"path": "lane-1/0001.png", "tags": {"lot": "A7"}, "wait": true}.';

const waitSchema = z.union(
  [z.boolean(), z.number().check(z.gte(0), z.lte(waitSeconds.longest))],
  `expected true, or up to ${waitSeconds.longest} seconds`,
);
const querySchema = z.object({ wait: waitSchema });
const tagSchema = z.pipe(
  z.union([z.string(), z.number(), z.boolean()], 'expected text or a number'),
  z.transform(String),
);
const postSchema = z.strictObject(
  {
    path: z.string('expected text').check(z.regex(/^[^\0]+$/, 'expected a path')),
    tags: z._default(z.record(z.string(), tagSchema, 'expected an object'), {}),
    wait: z.optional(waitSchema),
  },
  {
    error: (issue) => (issue.code === 'unrecognized_keys' ? `${issue.keys.join(', ')}: unknown` : 'expected an object'),
  },
);

function parse<Schema extends z.ZodMiniType>(schema: Schema, value: unknown, advice: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => [...(path.length > 0 ? [path.join('.')] : []), message]);
  throw new Refusal(400, 'bad-request', `${faults.map((fault) => fault.join(': ')).join('; ')}. ${advice}`);
}

/** `?wait`, `?wait=true` or `?wait=5`, unless the body says. */
function waitMsOf(c: Context, inBody?: boolean | number): number {
  const text = c.req.query('wait') ?? 'false';
  const asked = /^(true|false)?$/.test(text) ? text !== 'false' : Number(text);
  const wait = inBody ?? parse(querySchema, { wait: asked }, 'Write ?wait or ?wait=5.').wait;
  return 1000 * (wait === true ? waitSeconds.usual : Number(wait));
}

export function feedRoutes(feed: Feed): Hono {
  const tooLarge = () => {
    throw new Refusal(413, 'too-large', `A post may hold ${largestBody} bytes. It names a file, and carries no image.`);
  };
  return new Hono()
    .onError((error, c) => {
      const { status, code } = error instanceof Refusal ? error : ({ status: 503, code: 'outage' } as const);
      return c.json(problem(code, messageOf(error)), status, status === 503 ? { 'Retry-After': '2' } : {});
    })
    .post('/frames', bodyLimit({ maxSize: largestBody, onError: tooLarge }), async (c) => {
      const body: unknown = await c.req.json().catch(() => {
        throw new Refusal(400, 'bad-request', `The body is not JSON. ${form}`);
      });
      const { path, tags, wait } = parse(postSchema, body, form);
      const message = await feed.post(path, tags, waitMsOf(c, wait));
      return c.json(message, message.status === 'pending' ? 202 : 200, { Location: `/frames/${message.id}` });
    })
    .get('/frames/:id', async (c) => {
      const id = c.req.param('id');
      const message = /^f[0-9a-f]{16}$/.test(id) && (await feed.lookUp(id, waitMsOf(c)));
      if (!message) throw new Refusal(404, 'not-found', "This feed's run has no frame with that id.");
      return c.json(message);
    });
}
