// A whole line on loopback: a camera's folder, a feed, Redis, two workers, a store, and a receiver of messages.
import { once } from 'node:events';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, relative } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { startSegline, startWorker } from '../../test/support/cli.ts';
import { freePort, startRedis, startS3 } from '../../test/support/servers.ts';
import { childrenOf, newStore, scratch } from '../support/archives.ts';
import { type Capture, createCamera, pictures } from './camera.ts';
import { postPicture, postUntilTaken } from './common.ts';

export const runName = 'soak';

/** It was in the folder before the first feed, so no message may tell of it. */
export const isOld = (input: string) => input.includes('/old/');

export async function startLine(storeKind: string) {
  const [redis, s3, port] = await Promise.all([startRedis(), storeKind === 's3' ? startS3() : undefined, freePort()]);
  const [folder, out] = [join(scratch, 'camera'), s3 ? `${s3.url}/out` : newStore()];
  mkdirSync(join(folder, 'old'), { recursive: true });
  for (const format of ['png', 'bmp', 'tif']) writeFileSync(join(folder, `old/0.${format}`), pictures[format][0]);

  const captures: Capture[] = [];
  /** Each capture's messages, by its index. A new id is that of the last capture that was written under its name. */
  const messages = new Map<number, object[]>();
  const strays = [];
  const [indexByPath, indexById] = [new Map<string, number>(), new Map<string, number>()];
  const camera = createCamera(folder, (path) => !indexByPath.has(path) || messages.has(indexByPath.get(path)));
  camera.renewReference();

  const pathOf = ({ input, tags }) => (input.startsWith(out) ? `.memory/${tags.item}.png` : relative(folder, input));
  let receiverFault: 'refuses' | 'hangs' | undefined;
  const receiver = createServer((request, response) => {
    if (receiverFault) return receiverFault === 'refuses' && response.writeHead(503).end();
    const keep = (message) => {
      const index = indexById.get(message.id) ?? indexByPath.get(pathOf(message));
      indexById.set(message.id, index);
      if (index === undefined) strays.push(message);
      else messages.set(index, [...(messages.get(index) ?? []), message]);
      response.end();
    };
    json(request).then(keep, () => response.destroy());
  }).listen(0, '127.0.0.1');
  await once(receiver, 'listening');

  async function startFeed() {
    const webhook = `http://127.0.0.1:${receiver.address().port}`;
    const settings = { out, run: runName, redis: redis.url, port, webhook, pages: 3 };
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

  function post({ path, index, picture, habit }: Capture) {
    if (habit === 'in memory') return postPicture(port, index, pictures.png[Number.parseInt(picture, 10)], 0);
    const body = JSON.stringify({ path, tags: { item: `${index}` } });
    return postUntilTaken(`http://127.0.0.1:${port}/frames`, { body });
  }

  // Hundreds of posts that each try again would keep a slow machine's store from answering any.
  const connections = pLimit(4);
  const killed = [];
  return {
    redis,
    s3,
    folder,
    out,
    captures,
    messages,
    strays,
    renewReference: camera.renewReference,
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
    async capture(index: number) {
      const capture = camera.plan(index);
      captures.push(capture);
      indexByPath.set(capture.path, index);
      await camera.write(capture);
      if (capture.isPosted) await connections(post, capture);
    },
    /** As when a share drops off the network, the camera goes on writing to it. */
    async hideFolder(ms: number) {
      renameSync(folder, (camera.folder = `${folder}-away`));
      await sleep(ms);
      renameSync(camera.folder, (camera.folder = folder));
    },
    async failReceiver(fault: typeof receiverFault, ms: number) {
      receiverFault = fault;
      await sleep(ms);
      receiverFault = undefined;
    },
    async close() {
      receiver.close();
      await Promise.all([redis.stop(), s3?.close()]);
    },
  };
}
