// `run` through a real Redis into a real S3 server.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { folderWith, numberedPngs, smallPng } from '../support/archive.ts';
import { jsonLines, killCommands, segline, startSegline, startWorker } from '../support/cli.ts';
import { redisProgram, s3Program, startRedis, startS3 } from '../support/servers.ts';
import { until } from '../support/until.ts';

describe.skipIf(!redisProgram() || !s3Program())('with Redis and S3', () => {
  let redis;
  let s3;
  beforeAll(async () => {
    [redis, s3] = await Promise.all([startRedis(), startS3()]);
  });
  afterAll(async () => {
    killCommands();
    await Promise.all([redis?.stop(), s3?.close()]);
  });

  const put = (Key, Body) => s3.client.send(new PutObjectCommand({ Bucket: s3.bucket, Key, Body }));
  async function get(url) {
    const { Body } = await s3.client.send(
      new GetObjectCommand({ Bucket: s3.bucket, Key: url.slice(s3.url.length + 1) }),
    );
    return Buffer.from(await Body.transformToByteArray());
  }
  const labelsOf = (line) => line.result.replace(/result\.json$/, 'labels.png');

  test('two workers give the labels of a local run, and both do work', async () => {
    const cwd = folderWith({ ...(await numberedPngs(24)), 'in/bad.png': '', 'mask.png': await smallPng(5) });
    const words = ['run', 'in', '--json', '--mask', 'mask.png'];
    const [local, ...workers] = await Promise.all([
      segline([...words, '--out', 'out'], { cwd }),
      startWorker(redis.url),
      startWorker(redis.url),
    ]);
    const queued = await segline([...words, '--out', `${s3.url}/results`, '--redis', redis.url], { cwd });

    const expected = new Map(jsonLines(local.stdout).map((line) => [line.input, line]));
    expect([queued.status, jsonLines(queued.stdout).length]).toEqual([1, 25]);
    for (const line of jsonLines(queued.stdout)) {
      if (line.result) expect(await get(labelsOf(line))).toEqual(readFileSync(labelsOf(expected.get(line.input))));
      else expect(line).toEqual(expected.get(line.input));
    }

    const mergesTimed = [];
    for (const { url } of workers) {
      expect((await fetch(`${url}/healthz`)).status).toBe(200);
      const metrics = await (await fetch(`${url}/metrics`)).text();
      mergesTimed.push(Number(/^segline_stage_seconds_count\{stage="merge"\} (\d+)/m.exec(metrics)[1]));
    }
    expect(Math.min(...mergesTimed)).toBeGreaterThan(0);
    expect(mergesTimed[0] + mergesTimed[1]).toBe(24);
    for (const worker of workers) expect((await worker.stop()).status).toBe(0);
  });

  test('Redis holds only a window, a missing worker is reported, and a pause empties the queue', async () => {
    const cwd = folderWith(await numberedPngs(30));
    const env = { SEGLINE_OUT: 'out', SEGLINE_REDIS: redis.url, SEGLINE_QUEUE: 'window', SEGLINE_WINDOW: '10' };
    const client = new Redis(redis.url);
    const jobCount = async () => (await client.keys('bull:window-*:frame-*')).length;
    const running = startSegline(['run', 'in', '--run', 'night'], { cwd, env });
    await running.says(/No worker is on the queue/);
    expect(await jobCount()).toBe(10);

    await segline(['runs', 'pause', 'night'], { cwd, env });
    expect((await running.ended).stdout).toMatch(/paused: 30 frames\n +30 pending/);
    expect(await jobCount()).toBe(0);

    const [resumed] = await Promise.all([
      segline(['runs', 'resume', 'night'], { cwd, env }),
      startWorker(redis.url, [], { env }),
    ]);
    expect(resumed).toMatchObject({ status: 0, stdout: expect.stringContaining('30 frames, 30 done') });
    await until('an empty queue', async () => (await jobCount()) === 0);
    client.disconnect();
  });

  test('an S3 prefix is read past its first page, with any characters in its keys', async () => {
    const odd = ['a b+c.png', '100%2F.png', 'é 語/#?&=.png', 'z/"<x>.png'];
    const png = await smallPng();
    await Promise.all(odd.map((name) => put(`in put/${name}`, png)));
    await put('in put/cube.hdr', 'ENVI\nsamples = 4\nlines = 4\nbands = 2\ndata type = 1\ninterleave = bsq\n');
    await put('in put/cube.raw', Buffer.alloc(32, 7));
    await put('in put/whiteReference.png', await smallPng(3));
    await put('in put-2/other.png', png);
    for (let start = 0; start < 1000; start += 50) {
      await Promise.all(Array.from({ length: 50 }, (_, step) => put(`in put/b${start + step}.txt`, 'x')));
    }

    const words = ['run', `${s3.url}/in put/`, '--out', `${s3.url}/in put/results`, '--json'];
    const first = await segline(words);
    expect(first).toMatchObject({ status: 0, stderr: expect.stringContaining('sidecars (1,000)') });
    const lines = jsonLines(first.stdout);
    expect(lines.map((line) => line.input).sort()).toEqual(
      [...odd, 'cube.hdr'].map((name) => `${s3.url}/in put/${name}`).sort(),
    );
    for (const line of lines) expect(JSON.parse(await get(line.result)).input).toBe(line.input);
    // It is on the first page, and its reference on the second.
    const { references } = JSON.parse(await get(lines.find((line) => line.input.endsWith(odd[0])).result));
    expect(references).toEqual({ white: `${s3.url}/in put/whiteReference.png` });

    await put(`in put/${odd[0]}`, await smallPng(2));
    expect((await segline(words)).stderr).toMatch(/5 frames, 1 done in .*, 4 done earlier/);
    const input = `${s3.url}/in put/cube.raw\n${s3.url}/in put/gone.png\n`;
    const listed = await segline(['run', '--list', '-', ...words.slice(2)], { input });
    expect(jsonLines(listed.stdout).map((line) => [basename(line.input), line.error?.code])).toEqual([
      ['cube.hdr', undefined],
      ['gone.png', 'gone'],
    ]);
  });

  test('wrong keys are found out before any work, and a bucket that the server makes on demand is taken', async () => {
    const cwd = folderWith(await numberedPngs(1));
    const [refused, made] = await Promise.all([
      segline(['run', 'in', '--out', s3.url], { cwd, env: { AWS_SECRET_ACCESS_KEY: 'wrong' } }),
      segline(['run', 'in', '--out', 's3://not-made-yet'], { cwd }),
    ]);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining(`${s3.url} cannot be written`) });
    expect(made.status).toBe(0);
  });
});
