// One input that is denied fails alone. All of them at once are an outage.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { frameAt } from '../../src/shared/storage/captures.ts';
import { outageBehind } from '../../src/shared/storage/inputs-away.ts';
import { fileSource } from '../../src/shared/storage/sources/files.ts';
import { folderWith, smallPng } from '../support/archive.ts';
import { jsonLines, segline, startSegline } from '../support/cli.ts';
import { s3Program, startS3, startS3Front } from '../support/servers.ts';

const png = await smallPng();
const names = ['a.png', 'b.png', 'c.png'];

describe.skipIf(!s3Program())('a bucket', () => {
  let s3, front;
  beforeAll(async () => {
    s3 = await startS3();
    front = await startS3Front(s3);
    for (const name of names)
      await s3.client.send(new PutObjectCommand({ Bucket: s3.bucket, Key: `lot/${name}`, Body: png }));
  });
  afterAll(() => (front?.close(), s3?.close()));

  const words = () => ['run', `${s3.url}/lot/`, '--out', 'out', '--json', '--concurrency', '1'];
  const codesOf = ({ stdout }) => jsonLines(stdout).map(({ error }) => error?.code ?? 'result');
  const denial = [403, 'AccessDenied'];

  test.for(['its objects', 'its listing too'])('that denies %s for a while fails no frame', async (what) => {
    let hasBegun = false;
    front.answer = ({ url }) => {
      hasBegun ||= url.includes('.png');
      return (what === 'its objects' ? url.includes('.png') : hasBegun) ? denial : undefined;
    };
    const run = startSegline(words(), { cwd: folderWith(), env: front.env });
    await run.says(/Waiting for s3:.*Access to its inputs is denied/);
    front.answer = () => undefined;
    expect(codesOf(await run.ended)).toEqual(['result', 'result', 'result']);
  });

  test('that denies two objects of three fails those', async () => {
    front.answer = ({ url }) => (/[ab]\.png/.test(url) ? denial : undefined);
    const ended = await segline(words(), { cwd: folderWith(), env: front.env });
    expect(codesOf(ended).sort()).toEqual(['result', 'unreadable', 'unreadable']);
  });
});

test.skipIf(process.platform === 'win32').for([
  [['a.png'], false],
  [names, true],
  [['.'], true],
])('in a folder, withdrawing the permission for %j is an outage: %s', async ([closed, isOutage], context) => {
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, png])));
  const frame = await frameAt(join(folder, 'a.png'));
  chmodSync(folder, 0o755);
  for (const name of closed) chmodSync(join(folder, name), 0);
  // Nothing is denied to root.
  const user = process.geteuid();
  if (user === 0) process.seteuid(65_534);
  context.onTestFinished(() => (process.seteuid(user), chmodSync(folder, 0o755)));
  const error = await fileSource.read(frame.files[0]).catch((thrown) => thrown);
  expect([error.code, Boolean(await outageBehind(error, frame))]).toEqual(['unreadable', isOutage]);
});
