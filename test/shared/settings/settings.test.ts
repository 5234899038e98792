import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import * as z from 'zod/mini';
import { commands } from '../../../src/cli/commands/index.ts';
import { recipeSettings } from '../../../src/pipeline/recipe.ts';
import { parametersSchema } from '../../../src/segmentation/parameters.ts';
import { flagOf, resolveSettings } from '../../../src/shared/settings/resolve-settings.ts';
import { jsonSettings, poolSettings, queueSettings, storeSettings } from '../../../src/shared/settings/settings.ts';
import { folderWith, numberedPngs } from '../../support/archive.ts';
import { segline, startSegline } from '../../support/cli.ts';

const schemas = { ...recipeSettings, ...poolSettings, ...queueSettings, ...jsonSettings };
const resolve = (flags = {}, env = {}, values = {}) =>
  resolveSettings(schemas, { flags, env, config: { path: 'c.json', values } });

describe('a setting', () => {
  test('comes from its flag, else its variable, else the file, else its default', () => {
    const [flags, env, file] = [{ fullScale: '1' }, { SEGLINE_FULL_SCALE: '2' }, { 'full-scale': 3 }];
    expect(resolve(flags, env, file).fullScale).toBe(1);
    expect(resolve({}, env, file).fullScale).toBe(2);
    expect(resolve({}, { SEGLINE_FULL_SCALE: '' }, file).fullScale).toBe(3);
    expect(resolve({}, {}, { fullScale: 4 }).fullScale).toBe(4);
    expect(resolve()).toMatchObject({ fullScale: undefined, sigma: 10, timeLimit: 600, json: false });
  });

  test('is read from text as its type', () => {
    const flags = { method: 'Ward', outputs: 'edges, curve,', timeLimit: '1.5h', nodata: '-9999' };
    const expected = { method: 'ward', outputs: ['edges', 'curve'], timeLimit: 5400, nodata: -9999, json: true };
    expect(resolve(flags, { SEGLINE_JSON: 'yes' }, { 'time-limit': 5 })).toMatchObject(expected);
    expect(resolve({}, {}, { 'time-limit': 5 }).timeLimit).toBe(5);
  });

  test('loses the spaces around it, unless it is a flag', () => {
    const file = { white: ' white.png ', 'time-limit': '2m ', outputs: ['Edges', ' curve'] };
    const expected = { white: 'white.png', timeLimit: 120, outputs: ['edges', 'curve'], queue: 'a', mask: ' m.png' };
    expect(resolve({ mask: ' m.png' }, { SEGLINE_QUEUE: 'a\r' }, file)).toMatchObject(expected);
  });

  test.each([{ sigma: '' }, { sigma: '1,5' }, { regions: '2.5' }, { timeLimit: '0' }, { queue: 'a:b' }])(
    'is refused as %o',
    (flags) => expect(() => resolve(flags)).toThrow(`--${flagOf(Object.keys(flags)[0])} is`),
  );

  test.each([
    [{ mmPerPixel: '0,4' }, /decimal point.* Write 0\.4$/],
    [{ sigma: '1,500' }, /Write 1\.500 or 1500$/],
    [{ fullScale: '65 535' }, /Write 65535$/],
    [{ timeLimit: '1,5h' }, /Write 1\.5h$/],
    [{ memory: '1,5GB' }, /Write 1\.5GB$/],
    [{ mmPerPixel: '0.4mm' }, /no unit$/],
    [{ timeLimit: '6M' }, /minutes or months/],
  ])('%o is refused with its cause', (flags, cause) => expect(() => resolve(flags)).toThrow(cause));

  test('of any command names a decimal comma where it takes the number, and refuses M where it takes a time', async () => {
    const faults = { '0,4': ['0.4', /Write 0\.4/], '0,5s': ['0.5s', /Write 0\.5s/], '6M': ['6m', /minutes or months/] };
    const tried = new Set();
    for (const entry of Object.values(commands)) {
      for (const [name, schema] of Object.entries((await entry.load()).default.settings)) {
        const read = (text) => resolveSettings({ [name]: schema }, { flags: { [name]: text }, env: {} })[name];
        for (const [wrong, [right, cause]] of Object.entries(faults)) {
          const value = await Promise.resolve(right)
            .then(read)
            .catch(() => undefined);
          if (typeof value !== 'number' || name === 'memory') continue;
          expect(() => read(wrong), name).toThrow(cause);
          tried.add(name);
        }
      }
    }
    expect([...tried]).toEqual(expect.arrayContaining(['mmPerPixel', 'falseRejects', 'olderThan', 'since', 'settle']));
  });

  test('that may hold a password is not repeated', () => {
    expect(() => resolve({ redis: 'http://:hunter2@localhost' })).toThrow(/^--redis is wrong: expected redis:/);
  });

  test('names no store but a folder or S3', () => {
    expect(() => resolveSettings(storeSettings, { flags: { out: 'gs://bucket' }, env: {} })).toThrow(
      'expected a folder',
    );
  });
});

test('all wrong settings are reported together, with status 2', async () => {
  const cwd = folderWith({ 'c.json': '\uFEFF{"regions": 0, "port": 1, "sigmaa": 2}' });
  const env = { SEGLINE_METHOD: 'best' };
  const { status, stderr } = await segline(['run', '.', '--config', 'c.json', '--sigma', 'x'], { cwd, env });
  expect(status).toBe(2);
  const culprits = stderr
    .trim()
    .split('\n')
    .map((line) => line.split(' ')[1]);
  expect(culprits.sort()).toEqual(['"regions"', '"sigmaa"', '--out', '--sigma', 'SEGLINE_METHOD']);
});

test.for([
  ['{"min-area": 5, "minArea": 6}', '"min-area" and "minArea" in c.json are one setting'],
  ['{"sigma": 5,\r\n"sigma": 6}', 'c.json, line 2: "sigma" is given twice'],
  ['{\n  "sigma": 5,\n  // the old camera\n  "detail": 2\n}', 'c.json, line 3: JSON has no comments'],
  ['{\n  "sigma": 5,\n}', 'c.json, line 3: expected a name in double quotes, and no comma after the last'],
  ['{"out": "D:\\lots"}', 'c.json, line 1: a backslash in text is written twice'],
  ['\n', 'c.json is empty'],
])('the config %j is refused with its cause', async ([config, message]) => {
  const ending = await segline(['run', '.', '--out', 'out', '--config', 'c.json'], {
    cwd: folderWith({ 'c.json': config }),
  });
  expect(ending).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test.for(['run --merge batch', 'run --pixel-pitch 0.25', 'feed --merge batch', 'feed --features normals'])(
  '%s does not go with the default method, and is refused before any work',
  async (words) => {
    const cwd = folderWith();
    const ending = await segline([...words.split(' '), '.', '--out', 'out'], { cwd });
    expect(ending).toMatchObject({ status: 2, stderr: expect.stringMatching(/batches|ormals/) });
    expect(readdirSync(cwd)).toEqual([]);
  },
);

test('a run whose reader has gone does not end with status 0', async () => {
  const run = startSegline(['run', 'in', '--out', 'out', '--json'], { cwd: folderWith(await numberedPngs(40)) });
  run.child.stdout.destroy();
  expect((await run.ended).status).toBe(1);
});

test('an unknown flag or command gives status 2', async () => {
  const endings = await Promise.all([segline(['run', '--sigmaa', '1']), segline(['walk']), segline([])]);
  expect(endings.map(({ status }) => status)).toEqual([2, 2, 2]);
});

test("each command's help has an example, and run's has every method's setting", async () => {
  const { stdout } = await segline(['--help']);
  const names = [
    ...stdout
      .split('Commands:')[1]
      .split('Example')[0]
      .matchAll(/^ {2}(?!help)(\w+)/gm),
  ].map((match) => match[1]);
  expect(names).toEqual(expect.arrayContaining(['run', 'worker', 'runs', 'export']));
  const helps = await Promise.all(names.map((name) => segline([name, '--help'])));
  for (const [index, name] of names.entries())
    expect(helps[index].stdout).toMatch(new RegExp(`Examples:\n.*segline ${name} `));
  for (const name of Object.keys(parametersSchema.shape))
    expect(helps[names.indexOf('run')].stdout).toContain(`--${flagOf(name)}`);
});

test('a variable or a key means one thing to every command that reads it', async () => {
  const schemasByName = new Map();
  for (const entry of Object.values(commands)) {
    for (const [name, schema] of Object.entries((await entry.load()).default.settings)) {
      if (!z.globalRegistry.get(schema).flagOnly) schemasByName.set(name, new Set(schemasByName.get(name)).add(schema));
    }
  }
  const definedTwice = [...schemasByName].filter(([, schemas]) => schemas.size > 1).map(([name]) => name);
  // These differ only in their defaults, their help and whether they are required.
  expect(definedTwice.sort()).toEqual(['host', 'model', 'out', 'port', 'redis', 'run']);
});

test('a feed of stacks needs their size', async () => {
  const ending = await segline(['feed', '.', '--out', 'out'], { cwd: folderWith(), env: { SEGLINE_STACK: 'true' } });
  expect(ending).toMatchObject({ status: 2, stderr: expect.stringContaining('--stack-size') });
});
