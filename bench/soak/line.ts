// A whole line on loopback: a camera's folder, a feed, Redis, two workers, a store, and a receiver of messages.
import { once } from 'node:events';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSegline, startWorker } from '../../test/support/cli.ts';
import { freePort, startRedis, startS3 } from '../../test/support/servers.ts';
import { until } from '../../test/support/until.ts';
import { childrenOf, newStore, scratch } from '../support/archives.ts';

export const runName = 'soak';

/** Every tenth frame lies in a hidden folder, so that only its post tells the feed of it. */
export const isPosted = (index: number) => index % 10 === 9;
export const pathOf = (index: number) =>
  `${isPosted(index) ? '.posted' : `lot-${Math.floor(index / 500)}`}/${index}.png`;
export const indexOf = (input: string) => Number(/(\d+)\.png$/.exec(input)[1]);

export async function startLine(storeKind: string) {
  const [redis, s3, port] = await Promise.all([startRedis(), storeKind === 's3' ? startS3() : undefined, freePort()]);
  const [folder, out] = [join(scratch, 'camera'), s3 ? `${s3.url}/out` : newStore()];
  mkdirSync(folder);

  /** Each frame's messages, by its index. */
  const messages = new Map<number, object[]>();
  const receiver = createServer((request, response) => {
    const keep = (message) => {
      messages.set(indexOf(message.input), [...(messages.get(indexOf(message.input)) ?? []), message]);
      response.end();
    };
    json(request).then(keep, () => response.destroy());
  }).listen(0, '127.0.0.1');
  await once(receiver, 'listening');

  async function startFeed() {
    const webhook = `http://127.0.0.1:${receiver.address().port}`;
    const settings = { out, run: runName, redis: redis.url, port, webhook };
    const feed = startSegline([
      'feed',
      folder,
      ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`),
    ]);
    await feed.says(/Following/);
    return feed;
  }
  const starters = { feed: startFeed, worker: () => startWorker(redis.url), veteran: () => startWorker(redis.url) };
  const commands = Object.fromEntries(
    await Promise.all(Object.entries(starters).map(async ([name, start]) => [name, await start()])),
  );

  /** As a camera's software would, it tries until the feed says that it has the frame. */
  async function post(index: number) {
    const body = JSON.stringify({ path: pathOf(index), tags: { item: `${index}` } });
    const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body };
    const isTaken = async () => {
      const answer = await fetch(`http://127.0.0.1:${port}/frames`, request).catch(() => undefined);
      const text = await answer?.text().catch(() => '');
      if (answer && answer.status !== 503 && !answer.ok) throw new Error(`A post was refused: ${text}`);
      return answer?.ok || sleep(500, false);
    };
    await until(`frame ${index} to be taken`, isTaken, 300_000);
  }

  const killed = [];
  return {
    redis,
    s3,
    folder,
    out,
    messages,
    /** The `veteran` is a worker that is never killed. */
    commands,
    /** What each killed command had printed, and its pool's processes. */
    killed,
    async killAndRestart(name: string) {
      const { child, output } = commands[name];
      if (child.exitCode !== null) throw new Error(`The ${name} ended by itself:\n${output.stderr.slice(-3000)}`);
      killed.push({ output, children: childrenOf(child.pid) });
      await commands[name].stop('SIGKILL');
      commands[name] = await starters[name]();
    },
    async capture(index: number, bytes: Buffer) {
      const [draft, path] = [join(scratch, 'draft'), join(folder, pathOf(index))];
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(draft, bytes);
      renameSync(draft, path);
      if (isPosted(index)) await post(index);
    },
    async close() {
      receiver.close();
      await Promise.all([redis.stop(), s3?.close()]);
    },
  };
}
