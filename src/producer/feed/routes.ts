// POST /frames, POST /images and GET /frames/ID.
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod/mini';
import { messageOf } from '../../shared/contracts/errors.ts';
import { problem } from '../../shared/service/guards.ts';
import type { Message } from './message.ts';
import { PictureRoom } from './pictures.ts';
import { Refusal } from './posted.ts';
import type { Posts } from './posts.ts';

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
function waitMsOf(c: Context, inBody?: boolean | number, unsaid = 'false'): number {
  const text = c.req.query('wait') ?? unsaid;
  const asked = /^(true|false)?$/.test(text) ? text !== 'false' : Number(text);
  const wait = inBody ?? parse(querySchema, { wait: asked }, 'Write ?wait or ?wait=5.').wait;
  return 1000 * (wait === true ? waitSeconds.usual : Number(wait));
}

const longestName = 255;

/** Every other parameter is a tag. One that says `token` is left out, so that no secret gets into the results. */
function labelsOf(c: Context) {
  const { name = '', wait: _wait, brief: _brief, token: _token, ...tags } = c.req.query();
  if (name.length > longestName) throw new Refusal(400, 'bad-request', `A name may have ${longestName} characters.`);
  return { name: name || 'picture', tags, key: c.req.header('Idempotency-Key') || undefined };
}

function statusFor({ status }: Message, ofFailure: 200 | 422) {
  return status === 'pending' ? 202 : status === 'failed' ? ofFailure : 200;
}

const locationOf = ({ id }: Message) => ({ Location: `/frames/${id}` });

export function feedRoutes(posts: Posts): Hono {
  const room = new PictureRoom();
  const tooLarge = () => {
    throw new Refusal(413, 'too-large', `A post may hold ${largestBody} bytes. Post a picture's bytes to /images.`);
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
      const message = await posts.takePath(path, tags, waitMsOf(c, wait));
      return c.json(message, statusFor(message, 200), locationOf(message));
    })
    .post('/images', async (c) => {
      const [receivedAt, labels, waitMs] = [new Date().toISOString(), labelsOf(c), waitMsOf(c, undefined, 'true')];
      const isBrief = /^(true|1)?$/.test(c.req.query('brief') ?? 'false');
      posts.requireRoom();
      // The request must outlive a refusal, or the client would see a broken connection and not the cause.
      const body = (c.env as HttpBindings).incoming.iterator({ destroyOnReturn: false });
      const held = await room.read(body, Number(c.req.header('Content-Length')));
      const message = await posts.takePicture(
        { ...held, ...labels, receivedAt },
        waitMs,
        isBrief ? 'verdict' : 'message',
      );
      return c.json(message, statusFor(message, 422), locationOf(message));
    })
    .get('/frames/:id', async (c) => {
      const id = c.req.param('id');
      const message = /^f[0-9a-f]{16}$/.test(id) && (await posts.lookUp(id, waitMsOf(c)));
      if (!message) throw new Refusal(404, 'not-found', "This feed's run has no frame with that id.");
      return c.json(message);
    });
}
