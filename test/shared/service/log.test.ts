import { expect, test } from 'vitest';
import { withoutCredentials } from '../../../src/shared/service/credentials.ts';
import { lineFormatter } from '../../../src/shared/service/log.ts';
import { folderWith } from '../../support/archive.ts';
import { segline } from '../../support/cli.ts';

test.for([
  ['at redis://:hush@queue:6379/1', 'at redis://***@queue:6379/1'],
  ['mqtts://line:h/u@sh@broker/topic failed', 'mqtts://***@broker/topic failed'],
  ['{"url":"https://hush@plc/hook?a=1&api_key=hush&b=2"}', '{"url":"https://***@plc/hook?a=1&api_key=***&b=2"}'],
  ['s3://frames/lot@2/a:b@2x.png', 's3://frames/lot@2/a:b@2x.png'],
])('%s is shown as %s', ([text, shown]) => expect(withoutCredentials(text)).toBe(shown));

test('a line for a terminal repeats nothing, and no name can move the cursor', async () => {
  const time = new Date(2027, 0, 2, 9, 5, 7).toISOString();
  const line = { level: 'warn', time, pid: 1, frame: 'f01', input: 'a\x1b[2J', regions: 3, msg: 'a\x1b[2J is gone' };
  const format = await lineFormatter(false);
  expect(format(JSON.stringify(line))).toBe('[09:05:07] WARN: a\uFFFD[2J is gone {"frame":"f01","regions":3}\n');
});

test('a mistake in the settings does not show a password', async () => {
  const cwd = folderWith({ 'bad.json': '{"token": hush}' });
  // Should a mistake pass, nothing leaves this machine.
  const env = {
    AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
    AWS_ACCESS_KEY_ID: 'key',
    AWS_SECRET_ACCESS_KEY: 'secret',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  const mistakes = [
    'worker --rediss=redis://:hush@127.0.0.1',
    'worker --redis redis://127.0.0.1:1/hush@127.0.0.1',
    'worker --config bad.json',
    'runs list --out s3://key:hush@bucket',
  ];
  for (const { status, stderr } of await Promise.all(
    mistakes.map((words) => segline(words.split(' '), { cwd, env })),
  )) {
    expect(status).toBe(2);
    expect(stderr).not.toContain('hush');
  }
});
