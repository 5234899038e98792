// A camera's folder, a feed on it, and receivers of its messages. Tests that use these can run side by side.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir, userInfo } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { requireRun } from '../../src/runs/record/run-file.ts';
import { readRun } from '../../src/runs/record/run-index.ts';
import { openStore } from '../../src/shared/storage/stores/open.ts';
import { startSegline } from './cli.ts';
import { fromConda } from './programs.ts';
import { accepts, findProgram, freePort, missingProgram, startProgram } from './servers.ts';
import { until } from './until.ts';

/** Writes under a hidden name first, as a careful camera does. */
export function renameInto(folder: string, name: string, contents: string | Uint8Array): void {
  const path = join(folder, name);
  const draft = join(dirname(path), `.${basename(path)}`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, contents);
  renameSync(draft, path);
}

/** Resolves once a new file is a live frame. Its run is named `line`, unless `options.isUnnamed`. */
export async function startFeed(folder: string | undefined, out: string, args: string[] = [], options?) {
  const naming = options?.isUnnamed ? [] : ['--run', 'line'];
  const feed = startSegline(
    ['feed', ...(folder ? [folder] : []), '--out', out, ...naming, '--port', '0', ...args],
    options,
  );
  const [, url, run] = await feed.says(/"url":"(.+?)","run":"(.+?)".*Following/);
  const ask = async (path: string, request?: RequestInit) => {
    const answer = await fetch(url + path, request);
    return { code: answer.status, body: JSON.parse(await answer.text()) };
  };
  return {
    ...feed,
    url,
    run,
    ask,
    post: (body: object, headers = {}) => ask('/frames', { method: 'POST', body: JSON.stringify(body), headers }),
    postImage: (body: Uint8Array | string, query = '', headers = {}) =>
      ask(`/images?${query}`, { method: 'POST', body, headers }),
    caughtUp: () => feed.says(/Looked through the files/),
    metric: async (name: string) =>
      Number(new RegExp(`^${name}\\S* (.+)`, 'm').exec(await (await fetch(`${url}/metrics`)).text())?.[1]),
  };
}

/** Give it the test's context. All that it starts and writes goes when the test ends. */
export function createLine({ onTestFinished }, store?: string) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'segline-line-')));
  const [folder, out] = [join(top, 'camera'), store ?? join(top, 'out')];
  mkdirSync(folder);
  const feeds = [];
  onTestFinished(async () => {
    await Promise.all(feeds.map((feed) => feed.stop('SIGKILL')));
    rmSync(top, { recursive: true, force: true, maxRetries: 3 });
  });
  const entries = async () => [...(await readRun(await requireRun(await openStore(out), 'line'))).entries.values()];
  return {
    top,
    folder,
    out,
    entries,
    drop: (name: string, contents: string | Uint8Array) => renameInto(folder, name, contents),
    async start(args: string[] = [], options?) {
      const feed = await startFeed(
        options?.hasNoFolder ? undefined : folder,
        out,
        ['--concurrency', '1', ...args],
        options,
      );
      feeds.push(feed);
      return feed;
    },
    /** Waits until the run has this many frames, each with an outcome. */
    ended: (count: number) =>
      until(`${count} outcomes`, async () => {
        const all = await entries();
        return all.length >= count && all.every(({ outcome }) => outcome) && all;
      }),
    async inbox() {
      const keys = [];
      for await (const key of (await openStore(out)).list('line/inbox')) keys.push(key);
      return keys;
    },
  };
}

/** `answer` gives the status for a message, or nothing to leave the request hanging. */
export async function startWebhook(wantedPort = 0) {
  const hook = { messages: [], requests: [], answer: (_message): number | undefined => 200 };
  const server = createServer((request, response) => {
    let body = '';
    request.on('data', (bytes) => (body += bytes));
    request.on('end', () => {
      const status = hook.answer(JSON.parse(body));
      hook.requests.push(request);
      if (status === 200) hook.messages.push(JSON.parse(body));
      if (status) response.writeHead(status, { Location: '/elsewhere' }).end();
    });
  });
  await once(server.listen(wantedPort, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as { port: number };
  return Object.assign(hook, { url: `http://127.0.0.1:${port}/frames` });
}

/** A Python from the PATH would lack OpenCV, which the example client needs. */
export const pythonProgram = () =>
  fromConda('python', 'opencv', ['python=3.12', 'py-opencv=*=headless*']) ??
  missingProgram('Python with OpenCV', 'Put micromamba, mamba or conda on the PATH.');

export const mosquittoProgram = () => findProgram('mosquitto', 'mosquitto', 'mosquitto');

/** It listens on loopback only. `acl` is the path of a file of access rules, which it reads at each start. */
export async function startMosquitto(acl?: string) {
  const port = await freePort();
  const settings = `listener ${port} 127.0.0.1\nallow_anonymous true\nuser ${userInfo().username}\nacl_file ${acl}\n`;
  if (acl) writeFileSync(`${acl}.conf`, settings);
  const args = acl ? ['-c', `${acl}.conf`] : ['-p', `${port}`];
  const server = await startProgram(mosquittoProgram() as string, args, () => accepts(port));
  return Object.assign(server, { url: `mqtt://127.0.0.1:${port}` });
}
