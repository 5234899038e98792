// What other S3 servers answer and SeaweedFS does not, given by a server in front of it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { openStore } from '../../../src/shared/storage/stores/open.ts';
import { folderWith, smallPng } from '../../support/archive.ts';
import { jsonLines, segline, startSegline } from '../../support/cli.ts';
import { s3Program, startS3, startS3Front } from '../../support/servers.ts';

describe.skipIf(!s3Program())('an S3 server that refuses', () => {
  let s3;
  let front;
  beforeAll(async () => {
    s3 = await startS3();
    front = await startS3Front(s3);
    Object.assign(process.env, front.env);
    for (const Key of ['lot7/a.png', 'lot7/b.png']) {
      await s3.client.send(new PutObjectCommand({ Bucket: s3.bucket, Key, Body: await smallPng() }));
    }
  });
  beforeEach(() => void (front.answer = () => undefined));
  afterAll(() => (front?.close(), s3?.close()));

  const words = (out = 'out') => ['run', `${s3.url}/lot7/`, '--out', out, '--json', '--concurrency', '1'];
  const codesOf = ({ stdout }) => jsonLines(stdout).map(({ error }) => error?.code ?? 'result');

  test('a policy for one prefix alone is enough for the inputs and the store', async () => {
    front.answer = ({ url }) => {
      const { pathname, searchParams } = new URL(url, 'http://s3');
      const key = searchParams.get('prefix') ?? pathname.slice(`/${s3.bucket}/`.length);
      return /^(lot7|out7)\//.test(key) ? undefined : [403, 'AccessDenied'];
    };
    const cwd = folderWith();
    expect(codesOf(await segline(words(`${s3.url}/out7`), { cwd }))).toEqual(['result', 'result']);
    const beside = await segline(['run', `${s3.url}/lot8/`, '--out', 'out'], { cwd });
    expect(beside).toMatchObject({ status: 1, stderr: expect.stringContaining('access is denied') });
  });

  test('expired keys end a command at its start; later they hold frames up until their file is renewed', async () => {
    const cwd = folderWith();
    const file = join(cwd, 'credentials');
    const saveKey = (key) =>
      writeFileSync(
        file,
        `[default]\naws_access_key_id=${key}\naws_secret_access_key=${s3.env.AWS_SECRET_ACCESS_KEY}\n`,
      );
    const env = { AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '', AWS_SHARED_CREDENTIALS_FILE: file };
    const ifExpired = ({ headers }) =>
      headers.authorization.includes('=expired/') ? [400, 'ExpiredToken'] : undefined;
    saveKey('expired');
    front.answer = ifExpired;
    const refused = await segline(words(), { cwd, env });
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('keys are refused (ExpiredToken)') });

    // The command reads the good key. The pool's process, which comes later, reads the expired one.
    saveKey(s3.env.AWS_ACCESS_KEY_ID);
    front.answer = () => {
      saveKey('expired');
      front.answer = ifExpired;
    };
    const running = startSegline(words(), { cwd, env });
    await running.says(/Waiting for .*ExpiredToken/);
    saveKey(s3.env.AWS_ACCESS_KEY_ID);
    expect(codesOf(await running.ended)).toEqual(['result', 'result']);
  });

  test.for([
    ['inputs', 'GET|HEAD', 'lot7'],
    ['store', 'PUT', 'frozen/.*/frames'],
  ])('a server of the %s that falls silent shows long before a request times out', async ([, methods, path]) => {
    const isFrozen = new RegExp(`^(${methods}) /${s3.bucket}/${path}/`);
    front.answer = ({ method, url }) => (isFrozen.test(`${method} ${url}`) ? 'silence' : undefined);
    const running = startSegline([...words(`${s3.url}/frozen`), '--run', methods.slice(0, 3)], { cwd: folderWith() });
    await running.says(/Waiting for s3:.*has not answered for over 5 s/);
    front.answer = () => undefined;
    front.hangUp();
    expect(codesOf(await running.ended)).toEqual(['result', 'result']);
  });

  test('an object in Glacier fails alone, and the message says to restore it', async () => {
    front.answer = ({ method, url }) =>
      method === 'GET' && url.includes('b.png') ? [403, 'InvalidObjectState'] : undefined;
    const ended = await segline(words(), { cwd: folderWith() });
    expect(codesOf(ended).sort()).toEqual(['result', 'unreadable']);
    expect(ended.stdout).toMatch(/b\.png cannot be read: it is in an archive class.*Restore/);
  });

  test('a 404 for deleting a missing key is success', async () => {
    front.answer = () => [404, 'NoSuchKey'];
    await expect((await openStore(s3.url)).delete('missing')).resolves.toBeUndefined();
  });

  test('every write has the checksum that Object Lock needs', async () => {
    front.answer = ({ method, headers }) =>
      method === 'PUT' && !headers['content-md5'] ? [400, 'InvalidRequest'] : undefined;
    const store = await openStore(`${s3.url}/locked`);
    await store.put('a', Uint8Array.of(0, 255));
    expect([await store.create('b', 'é'), String(await store.get('b'))]).toEqual([true, 'é']);
  });

  test('a server without conditional writes is refused before any work', async () => {
    front.answer = ({ headers }) => (headers['if-none-match'] ? [501, 'NotImplemented'] : undefined);
    const ended = await segline(words(`${s3.url}/plain`), { cwd: folderWith() });
    expect(ended).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('conditional writes') });
  });

  test.for([
    ['[default]\nregion=eu-south-2\n', '', 'eu-south-2'],
    ['[default]\nregion=eu-south-2\n', 'eu-west-1', 'eu-west-1'],
    ['', '', 'us-east-1'],
  ])('with the config file %j and AWS_REGION=%s, the region is %s', async ([config, AWS_REGION, region]) => {
    const regions = new Set();
    front.answer = ({ headers }) => void regions.add(headers.authorization.split('/')[2]);
    const env = { AWS_REGION, AWS_CONFIG_FILE: join(folderWith({ config }), 'config') };
    await segline(['runs', 'list', '--out', `${s3.url}/none`], { env });
    expect([...regions]).toEqual([region]);
  });
});
