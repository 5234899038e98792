// A real Redis and a real SeaweedFS on loopback. Each can be stopped and started again at the same address.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer as createHttpServer, request as httpRequest, type IncomingMessage } from 'node:http';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { Redis } from 'ioredis';
import { fromConda, onPath } from './programs.ts';
import { until } from './until.ts';

/** From the PATH, else from conda-forge. Where it is in neither, what needs it skips, which under CI is a failure. */
export function findProgram(program: string, environment: string, condaPackage: string): string | undefined {
  const path = onPath(program) ?? fromConda(program, environment, [condaPackage]);
  if (path) return path;
  const advice = `Put ${program} on the PATH, or micromamba, mamba or conda, which install ${condaPackage} into .tools.`;
  return missingProgram(program, advice);
}

export function missingProgram(program: string, advice: string): undefined {
  if (process.env.CI === 'true') throw new Error(`${program} is missing. ${advice}`);
  console.warn(`Skipping the tests that need ${program}. ${advice}`);
}

export const redisProgram = () => findProgram('redis-server', 'redis', 'redis-server');
// 4.18 works too, but holds up all writes for 15 s after each start.
export const s3Program = () => findProgram('weed', 'seaweedfs-4.09', 'seaweedfs=4.09');

const isFree = (port: number) =>
  new Promise<boolean>((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });

/** A port looks free before its server starts, and while a test has that stopped. */
const handedOut = new Set<number>();

/** SeaweedFS also takes each port plus 10,000. Both lie below the range that outgoing connections draw from. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 10_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if ((await isFree(port)) && (await isFree(port + 10_000))) return port;
  }
}

export const accepts = (port: number) =>
  new Promise<boolean>((resolve) => {
    const socket = connect(port, '127.0.0.1').on('error', () => resolve(false));
    socket.on('connect', () => resolve(Boolean(socket.destroy())));
  });

const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

/** `stop` kills it, and `start` brings it back. */
export async function startProgram(program: string, args: string[], isReady: () => Promise<boolean>, env = {}) {
  let child: ChildProcess;
  const server = {
    get pid() {
      return child.pid as number;
    },
    async start() {
      let output = '';
      child = spawn(program, args, { env: { ...process.env, ...env }, cwd: tmpdir() });
      running.add(child);
      for (const stream of [child.stdout, child.stderr]) {
        stream?.on('data', (bytes) => (output = (output + bytes).slice(-4000)));
      }
      await until(`${program} to be ready`, () => {
        if (child.exitCode !== null) throw new Error(`${program} ended:\n${output}`);
        return isReady();
      });
    },
    async stop() {
      if (running.delete(child) && child.kill('SIGKILL')) await once(child, 'exit');
    },
  };
  await server.start();
  return server;
}

/** It keeps nothing, so after `stop` and `start` it is empty. */
export async function startRedis(moreArgs: string[] = [], { tls = false } = {}) {
  const port = await freePort();
  const ports = tls ? ['--port', '0', '--tls-port', `${port}`] : ['--port', `${port}`];
  const args = ['--bind', '127.0.0.1', ...ports, '--save', '', '--maxmemory-policy', 'noeviction'];
  const server = await startProgram(redisProgram() as string, [...args, ...moreArgs], () => accepts(port));
  return Object.assign(server, { port, url: `redis://127.0.0.1:${port}` });
}

/** It has one bucket, and keeps its objects through `stop` and `start`. `close` deletes them. */
export async function startS3() {
  const folder = mkdtempSync(join(tmpdir(), 'segline-s3-'));
  const [port, master, volume, filer] = await Promise.all(Array.from({ length: 4 }, freePort));
  const credentials = { accessKeyId: 'test-key', secretAccessKey: 'test-secret' };
  /** Give these to every process that uses the SDK, so that it asks nobody else. */
  const env = {
    AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
    AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${port}`,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
  Object.assign(process.env, env);
  const client = new S3Client({
    endpoint: env.AWS_ENDPOINT_URL,
    region: env.AWS_REGION,
    credentials,
    forcePathStyle: true,
    maxAttempts: 1,
  });
  const Bucket = 'segline';
  const isReady = async () => {
    if (!(await accepts(port))) return false;
    await client.send(new CreateBucketCommand({ Bucket })).catch(() => {});
    return client.send(new PutObjectCommand({ Bucket, Key: 'ready', Body: 'yes' })).then(Boolean, () => false);
  };
  const args = `server -s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none
    -master.volumeSizeLimitMB=64 -volume.max=100 -volume.preStopSeconds=0 -s3.port.iceberg=0
    -s3.port=${port} -master.port=${master} -volume.port=${volume} -filer.port=${filer}`.split(/\s+/);
  const sockets = ['filer', 's3'].map((part) => `-${part}.localSocket=${join(folder, `${part}.sock`)}`);
  const server = await startProgram(s3Program() as string, [...args, `-dir=${folder}`, ...sockets], isReady, env);
  return Object.assign(server, {
    port,
    env,
    client,
    bucket: Bucket,
    url: `s3://${Bucket}`,
    async close() {
      client.destroy();
      await server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  });
}

/** Three primaries that share the slots. `addReplica` gives one of them a replica that can take over. */
export async function startRedisCluster(password: string) {
  const folder = mkdtempSync(join(tmpdir(), 'segline-cluster-'));
  const nodes = [];
  async function addNode() {
    const args = `--cluster-enabled yes --cluster-node-timeout 1500 --cluster-replica-validity-factor 0
      --repl-diskless-sync-delay 0 --requirepass ${password} --masterauth ${password}`.split(/\s+/);
    const server = await startRedis([...args, '--dir', mkdtempSync(join(folder, 'node-'))]);
    const client = new Redis(server.url, { password }).on('error', () => {});
    const node = Object.assign(server, { client, id: await client.cluster('MYID') });
    for (const other of nodes) await client.cluster('MEET', '127.0.0.1', other.port);
    nodes.push(node);
    return node;
  }
  const everyNode = (what: string, check) =>
    until(what, async () => (await Promise.all(nodes.map(({ client }) => check(client)))).every(Boolean));

  const slotsEach = Math.ceil(16_384 / 3);
  for (let first = 0; first < 16_384; first += slotsEach) {
    await (await addNode()).client.call('cluster', 'addslotsrange', first, Math.min(first + slotsEach, 16_384) - 1);
  }
  await everyNode('the cluster', async (client) => (await client.cluster('INFO')).includes('cluster_state:ok'));
  return {
    nodes,
    primaryOf: async (key: string) => nodes[Math.floor((await nodes[0].client.cluster('KEYSLOT', key)) / slotsEach)],
    async addReplica(primary) {
      const { client } = await addNode();
      await until('the nodes to meet', () => client.cluster('REPLICATE', primary.id).catch(() => false));
      await until('the replica', async () => (await client.info('replication')).includes('master_link_status:up'));
      await everyNode('all to know it', async (other) => (await other.cluster('NODES')).includes('slave'));
    },
    async close() {
      for (const node of nodes) node.client.disconnect();
      await Promise.all(nodes.map((node) => node.stop()));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

type Answer = [status: number, code: string] | 'silence' | undefined;

/** Stands in front of an S3 server, and answers in its place where `answer` gives what that server cannot. */
export async function startS3Front(s3: { port: number; env: object }) {
  const front = { answer: (_request: IncomingMessage): Answer => undefined };
  const server = createHttpServer((request, response) => {
    const answer = front.answer(request);
    if (answer === 'silence') return;
    if (answer) {
      const body = `<Error><Code>${answer[1]}</Code><Message>${answer[1]}</Message></Error>`;
      return void request.resume().on('end', () => response.writeHead(answer[0]).end(body));
    }
    const { method, url: path, headers } = request;
    const onward = httpRequest({ host: '127.0.0.1', port: s3.port, method, path, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode as number, reply.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(front, {
    env: { ...s3.env, AWS_ENDPOINT_URL: url, AWS_ENDPOINT_URL_S3: url },
    /** Cuts off the requests that got `silence`. */
    hangUp: () => server.closeAllConnections(),
    close: () => server.close().closeAllConnections(),
  });
}
