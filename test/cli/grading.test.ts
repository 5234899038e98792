// From a folder of examples to verdicts, through the commands and the library.
import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { drawPreview, inspect, readImage, teach } from '../../src/index.ts';
import { openStore } from '../../src/shared/storage/stores/open.ts';
import { folderWith, readJson, writeFiles } from '../support/archive.ts';
import { criterionOf } from '../support/brute-force.ts';
import { jsonLines, segline } from '../support/cli.ts';
import { s3Program, startS3 } from '../support/servers.ts';

// Several tests teach twice, which is slow on a busy machine.
vi.setConfig({ testTimeout: 180_000 });

const top = realpathSync(mkdtempSync(join(tmpdir(), 'segline-grading-')));
const at = (...parts) => join(top, ...parts);
const run = (words, cwd = top) => segline(words.split(' '), { cwd });
const pathsIn = (folder) => readdirSync(at(folder)).map((name) => at(folder, name));
const grades = [{ grade: 'large', min: { widthMm: 500 } }, { grade: 'small' }];

beforeAll(async () => {
  const look = '--examples --width 128 --height 128 --stalks --defects russet';
  await Promise.all([run(`simulate teach ${look} --count 24`), run(`simulate check ${look} --count 8 --seed 2`)]);
  expect(await run('teach teach --model model.json')).toMatchObject({ status: 0 });
  writeFileSync(at('grades.json'), JSON.stringify(grades));
});
afterAll(() => rmSync(top, { recursive: true, force: true, maxRetries: 3 }));

describe('teach', () => {
  test('gives the same model for the same examples, wherever they lie, and so does the library', async () => {
    const cwd = folderWith();
    cpSync(at('teach'), join(cwd, 'copy'), { recursive: true });
    writeFiles(cwd, { 'copy/sound/cut.png': '\x89PNG', 'copy/old/notes.txt': '' });
    const { stderr } = await run('teach copy --model new/model.json', cwd);
    expect(stderr).toMatch(/folder old is passed over[^]*sound\/cut.png is left out/);
    expect(readFileSync(join(cwd, 'new/model.json'), 'utf8')).toBe(readFileSync(at('model.json'), 'utf8'));

    const read = (kind) =>
      Promise.all(
        readdirSync(at('teach', kind)).map(async (name) => ({
          name: `${kind}/${name}`,
          image: await readImage(at('teach', kind, name)),
          marks: kind === 'faulty' ? { defect: await readImage(at('teach/marks/defect', name)) } : {},
        })),
      );
    const examples = {
      sound: (await read('sound')).reverse(),
      empty: await read('empty'),
      faulty: await read('faulty'),
    };
    expect(await teach(examples)).toEqual(readJson(at('model.json')));
  });

  test.for([
    [
      'too few',
      (folder) =>
        readdirSync(join(folder, 'sound'))
          .slice(4)
          .forEach((name) => rmSync(join(folder, 'sound', name))),
      /at least \d+ sound/,
    ],
    [
      'a grey one',
      (folder) => sharp(pathsIn('check/sound')[0]).toColourspace('b-w').toFile(join(folder, 'sound/grey.png')),
      /3 bands.* 1 band in sound\/grey.png/,
    ],
    [
      'a mark of nothing',
      (folder) => cpSync(pathsIn('check/sound')[0], join(folder, 'marks/defect/lost.png')),
      /picture named lost/,
    ],
    [
      'other folders',
      (folder) =>
        ['sound', 'empty', 'faulty'].forEach((name) => renameSync(join(folder, name), join(folder, `my-${name}`))),
      /holds no examples, only the folders my-empty/,
    ],
  ])('refuses examples with %s, and writes no model', async ([, spoil, message]) => {
    const cwd = folderWith();
    cpSync(at('teach'), join(cwd, 'examples'), { recursive: true });
    await spoil(join(cwd, 'examples'));
    expect(await run('teach examples --model model.json', cwd)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
    expect(readdirSync(cwd)).toEqual(['examples']);
  });
});

test.for([
  ['teach typo --model new.json', 'typo does not exist'],
  ['evaluate model.json --model model.json --out refused', 'model.json is a file'],
  ['teach teach --model check', 'check is a folder'],
])('%s is refused before any work', async ([words, cause]) => {
  expect(await run(words)).toMatchObject({ status: 2, stderr: expect.stringMatching(`^error: .*${cause}`) });
});

test.skipIf(!s3Program())('examples and the model may lie in S3', async () => {
  const s3 = await startS3();
  onTestFinished(() => s3.close());
  const store = await openStore(`${s3.url}/examples`);
  for (const name of globSync('**', { cwd: at('teach') })) await store.put(name, readFileSync(at('teach', name)));
  const model = `${s3.url}/examples/model.json`;
  expect(await run(`teach ${store.address} --model ${model}`)).toMatchObject({ status: 0 });
  expect(await store.get('model.json')).toEqual(readFileSync(at('model.json')));
  const report = JSON.parse(
    (await run(`evaluate ${store.address} --model ${model} --out ${s3.url}/out --json`)).stdout,
  );
  expect([report.frames, report.alsoTaught.length, report.defects.onMark.of]).toEqual([48, 48, 12]);
});

describe('a model', () => {
  test('gives run the verdicts, labels and preview of the library, with S exact for those labels', async () => {
    const { stdout, stderr } = await run(
      'run check/faulty --model model.json --grades grades.json --mm-per-pixel 0.5 --out out --json',
    );
    expect(stderr).toMatch(/reject 4/);
    const [line] = jsonLines(stdout);
    const result = readJson(line.result);
    expect(line).toMatchObject({ verdict: 'reject', score: result.score, objectCount: 1, gradeCounts: { reject: 1 } });
    expect(result.objects[0].areaMm2).toBe(result.objects[0].area / 4);
    expect(result.timingsMs.judge).toBeGreaterThan(0);

    const image = await readImage(readFileSync(line.input));
    const found = await inspect(image, readJson(at('model.json')), { grades, mmPerPixel: 0.5 });
    expect([found.objects, found.regions]).toEqual([result.objects, result.regions]);
    expect([...found.labels]).toEqual([...(await readImage(join(dirname(line.result), result.labels))).data]);
    expect(Buffer.from(await drawPreview(image, found))).toEqual(
      readFileSync(join(dirname(line.result), 'preview.jpg')),
    );
    expect(found.regions.some(({ defect, object }) => defect && object === 1)).toBe(true);
    expect(found.S).toBeCloseTo(criterionOf(image, found.labels).S, 3);
  });

  test('brings its crop and bin, and millimetres stay true', async () => {
    const cwd = folderWith();
    await run(`teach ${at('teach')} --model binned.json --crop 2,2,124,124 --bin 2`, cwd);
    const [path] = pathsIn('check/sound');
    const [line] = jsonLines(
      (await run(`run ${path} --model binned.json --bin 2 --mm-per-pixel 1 --out out --json`, cwd)).stdout,
    );
    const { width, objects } = readJson(line.result);
    const image = await readImage(path);
    expect(width).toBe(62);
    expect((await inspect(image, readJson(join(cwd, 'binned.json')), { mmPerPixel: 1 })).objects).toEqual(objects);
    const [whole] = (await inspect(image, readJson(at('model.json')))).objects;
    expect(objects[0].lengthMm / whole.length).toBeCloseTo(1, 1);
  });

  test.for([
    ['--method ward', '--method is "ward", but the model was taught with "inspection"'],
    ['--crop 0,0,9,9', 'but the model was taught without it'],
    ['--grades grades.json', 'min.widthMm is in millimetres'],
    ['--grades model.json', 'must be a list'],
  ])('with %s is wrong usage', async ([flags, message]) => {
    const ending = await run(`run check --model model.json --out refused ${flags}`);
    expect(ending).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect(readdirSync(top)).not.toContain('refused');
  });

  test.for([
    ['cut short', (text) => text.slice(0, 2000), 'is damaged'],
    ['off by a digit', (text) => text.replace(/\.\d(?=\d\d)/, (found) => (found === '.1' ? '.2' : '.1')), 'is damaged'],
    ['too new', (text) => text.replace(/"version":\d+/, '"version":99'), 'version 99, and this segline reads'],
    ['something else', () => '{"out": "results"}', 'is no model'],
  ])('that is %s is refused before any work', async ([, spoil, message]) => {
    const cwd = folderWith({ 'bad.json': spoil(readFileSync(at('model.json'), 'utf8')) });
    const ending = await run(`run ${at('check')} --model bad.json --out out`, cwd);
    expect(ending).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect(readdirSync(cwd)).toEqual(['bad.json']);
  });

  test('fails a frame with other bands or another calibration, and never passes a black or a blinded one', async () => {
    const flat = (level) =>
      sharp({ create: { width: 128, height: 128, channels: 3, background: { r: level, g: level, b: level } } });
    const cwd = folderWith({
      'in/black.png': await flat(0).png().toBuffer(),
      'in/blinded.png': await flat(255).png().toBuffer(),
      'in/grey.png': await flat(99).toColourspace('b-w').png().toBuffer(),
      'in/lit/a.png': readFileSync(pathsIn('check/sound')[0]),
      'in/lit/whiteReference.png': await flat(250).png().toBuffer(),
    });
    const lines = jsonLines((await run(`run in --model ${at('model.json')} --out out --json`, cwd)).stdout);
    const endings = lines
      .toSorted((a, b) => (a.input < b.input ? -1 : 1))
      .map(({ verdict, error }) => verdict ?? error.code);
    expect(endings).toEqual(['reject', 'reject', 'mismatch', 'mismatch']);
  });

  test('refuses an option of the library by name', async () => {
    const [image, model] = [await readImage(pathsIn('check/sound')[0]), readJson(at('model.json'))];
    await expect(inspect(image, model, { scoreLimt: 2 })).rejects.toThrow('scoreLimt');
    await expect(inspect(image, model, { detail: 2 })).rejects.toThrow('detail is 2, but the model was taught with 1');
    await expect(teach({ good: [image] })).rejects.toThrow('good');
  });
});

test('evaluate tags each example with its truth, and says how well the model did and what it was taught on', async () => {
  const cwd = folderWith();
  cpSync(at('check'), join(cwd, 'check'), { recursive: true });
  await sharp(pathsIn('teach/sound')[0]).tiff({ compression: 'lzw' }).toFile(join(cwd, 'check/sound/again.tif'));
  const words = `evaluate check --model ${at('model.json')} --out out`;
  const report = JSON.parse((await run(`${words} --json`, cwd)).stdout);
  expect(report).toMatchObject({
    frames: 17,
    caught: { count: 4, of: 4 },
    foundEmpty: { count: 4, of: 4 },
    auroc: 1,
    defects: { onMark: { count: 4 } },
    alsoTaught: [join(cwd, 'check/sound/again.tif')],
    failed: [],
  });
  const rows = jsonLines((await run(`export ${report.run} --out out --format jsonl`, cwd)).stdout);
  const sound = rows.filter(({ tag_truth }) => tag_truth === 'sound');
  expect(report.falseRejects).toMatchObject({
    of: 9,
    count: sound.filter(({ verdict }) => verdict === 'reject').length,
  });
  expect((await run(words, cwd)).stdout).toMatch(
    /Faults caught +100.0% +4 of 4 faulty frames[^]*also taught on 1 picture/,
  );
});

test('a setting with no effect is named', async () => {
  const { status, stderr } = await run('run check/empty --out out --method ward --min-area 5000 --score-limit 2');
  expect(status).toBe(0);
  expect(stderr).toContain('--min-area has no effect with --method ward');
  expect(stderr).toContain('--score-limit has no effect without a --model');
});

test("evaluate --against names the mistakes that a model mends and adds, in MVTec's folders", async () => {
  const cwd = folderWith();
  cpSync(at('teach/sound'), join(cwd, 'set/train/good'), { recursive: true });
  cpSync(at('check/faulty'), join(cwd, 'set/test/russet'), { recursive: true });
  cpSync(at('check/empty'), join(cwd, 'set/test/empty'), { recursive: true });
  cpSync(at('check/sound'), join(cwd, 'set/test/good'), { recursive: true });
  // Without empty frames, this model takes the bare belt for goods.
  expect((await run('teach set --model old.json', cwd)).stdout).toMatch(/^Taught on 24 sound\n/);
  const compare = async (model, against) =>
    JSON.parse((await run(`evaluate set --model ${model} --against ${against} --out out --json`, cwd)).stdout).against;
  const empties = (changes) => changes.filter(({ truth }) => truth === 'empty').length;
  const forth = await compare(at('model.json'), 'old.json');
  expect([empties(forth.mended), empties(forth.added)]).toEqual([4, 0]);
  const back = await compare('old.json', at('model.json'));
  expect(back.added.map(({ input }) => input)).toEqual(forth.mended.map(({ input }) => input));
  expect(await run('evaluate set --model old.json --against lost.json --out out', cwd)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/--against: .*lost.json is no file/),
  });
});

test('evaluate judges no mask that lies beside its picture, and refuses one of another size before any work', async () => {
  const cwd = folderWith();
  const [name] = readdirSync(at('check/faulty'));
  const mask = `set/bad/${name.replace('.png', '_mask.png')}`;
  writeFiles(cwd, { [`set/bad/${name}`]: readFileSync(at('check/faulty', name)), [mask]: '' });
  const words = `evaluate set --model ${at('model.json')} --out out --json`;
  await sharp(at('check/marks/defect', name)).resize(64).toFile(join(cwd, mask));
  expect(await run(words, cwd)).toMatchObject({ status: 2, stderr: expect.stringContaining(`${mask} is for 64 × 64`) });
  expect(readdirSync(cwd)).toEqual(['set']);
  cpSync(at('check/marks/defect', name), join(cwd, mask));
  const report = JSON.parse((await run(words, cwd)).stdout);
  expect(report).toMatchObject({ frames: 1, defects: { onMark: { of: 1 } } });
  expect(jsonLines((await run(`export ${report.run} --out out --format jsonl`, cwd)).stdout)).toHaveLength(1);
});

test('teach gives its held-out errors, names a copy, and shows what it took for objects', async () => {
  const cwd = folderWith();
  cpSync(at('teach'), join(cwd, 'set'), { recursive: true });
  cpSync(pathsIn('teach/sound')[0], join(cwd, 'set/sound/zz.png'));
  const { stdout } = await run('teach set --model set/model.json', cwd);
  expect(stdout).toMatch(
    /False rejects .* of 2\d sound examples, 95% interval[^]*Faults caught .* of 12 faulty examples/,
  );
  expect(stdout).toMatch(/sound\/zz.png: counted once/);
  const sheet = await readImage(join(cwd, 'set/model.objects.jpg'));
  // The first tile has a fruit in its middle, in its own colours, on a belt that is dimmed to blue.
  const warmthAt = (x, y) => sheet.data[3 * (y * sheet.width + x)] - sheet.data[3 * (y * sheet.width + x) + 2];
  expect([warmthAt(124, 124) > 50, warmthAt(10, 10) < 0]).toEqual([true, true]);
});
