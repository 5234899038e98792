// The slider's command, pasted into a shell, and what the page says of a frame's files.
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { encodePng } from '../../src/imaging/encode.ts';
import { readImage } from '../../src/index.ts';
import { labelsAtLevel, unpackTree } from '../../src/shared/contracts/label-tree.ts';
import { readJson, writeFiles } from '../support/archive.ts';
import { bin, jsonLines, killCommands, segline } from '../support/cli.ts';
import { enviFiles, startServing } from '../support/monitor.ts';
import { cells, paint } from '../support/scenes.ts';
import { until } from '../support/until.ts';

const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'segline-command-')));
const out = join(cwd, 'the results');
const scene = (bands, seed) => cells(48, 40, bands, { seed, Type: Uint8Array });
const lamp = (bands, level) => paint(48, 40, bands, (x) => level - 2 * x, Uint8Array);
const mask = paint(48, 40, 1, (x) => (x < 20 || x > 24 ? 255 : 0), Uint8Array);
const bandsIn = (folder) =>
  Object.fromEntries([1, 2, 3, 4, 5].map((band) => [`${folder}/b,(${band})+[x].png`, encodePng(scene(1, band))]));
let monitor;

async function segmented(run, words) {
  const [{ result }] = jsonLines(
    (await segline(['run', ...words, '--out', out, '--run', run, '--json'], { cwd })).stdout,
  );
  const path = `runs/${run}/frames/${readJson(result).id}`;
  return {
    path,
    ...(await until(`the run ${run}`, () => monitor.api(path).then((report) => report.result && report))),
  };
}

beforeAll(async () => {
  writeFiles(cwd, {
    "it's $HOME.png": encodePng(scene(3, 1)),
    'mask.png': encodePng(mask),
    'white.png': encodePng(lamp(3, 255)),
    ...bandsIn('lot (7) {a}'),
    ...bandsIn('masked'),
    'masked/b,(6)+[x].png': encodePng(mask),
    ...bandsIn('whole'),
    ...enviFiles('envi/mask', mask),
    ...enviFiles('envi/bright', lamp(3, 255)),
    ...enviFiles('envi/shut', lamp(3, 96)),
    ...enviFiles('capture/lemon', scene(3, 2)),
    ...enviFiles('capture/WHITEREF_lemon', lamp(3, 255)),
  });
  monitor = await startServing(['monitor', '--out', out]);
});
afterAll(() => {
  killCommands();
  rmSync(cwd, { recursive: true });
});

const settings = '--method ward --regions 4 --crop 4,6,40,30 --bands 1,3 --bin 2 --nodata -1 --ignore-references';

it.each([
  ['settings', ["it's $HOME.png", ...settings.split(' '), '--mask', 'mask.png', '--white', 'white.png']],
  ['glob', ['lot*/*[2-4]*.png', '--stack']],
  ['mask-inside', ['masked', '--stack', '--mask', 'masked/b,(6)+[x].png']],
  ['whole-stack', ['whole', '--stack', '--method', 'perceptual']],
  ['envi', ["it's $HOME.png", '--mask', 'envi/mask.hdr', '--white', 'envi/bright.hdr', '--dark', 'envi/shut.hdr']],
])("gives the slider's labels, and leaves the store alone: %s", async (run, words) => {
  const { path, levelCommand, result } = await segmented(run, words);
  const runs = readdirSync(out);
  const script = `segline() { "$NODE" "$BIN" "$@"; }; ${levelCommand} 5 --json`;
  const env = { ...process.env, NODE: process.execPath, BIN: bin };
  const { stdout } = await promisify(execFile)('sh', ['-c', script], { env, cwd: mkdtempSync(join(cwd, 'shell-')) });
  const [pasted, ...others] = jsonLines(stdout);
  expect([readJson(pasted.result).bands, others, readdirSync(out)]).toEqual([result.bands, [], runs]);

  const tree = unpackTree(new Uint32Array(await (await fetch(`${monitor.url}/api/${path}/tree`)).arrayBuffer()));
  const relabel = labelsAtLevel(tree, 5);
  const { data } = await readImage(join(dirname(pasted.result), 'labels.png'));
  expect([...data]).toEqual([...tree.labels].map((label) => relabel[label]));
  expect(Math.max(...data)).toBe(5);
});

it('names a reference that was moved away, and not the input', async () => {
  const { path } = await segmented('referenced', ['capture']);
  renameSync(join(cwd, 'capture/WHITEREF_lemon.raw'), join(cwd, 'elsewhere'));
  for (const part of ['picture', 'tree', 'levels/3']) {
    expect((await monitor.api(`${path}/${part}`)).unavailable).toMatch(
      /^The white reference \S+WHITEREF_lemon.raw was deleted or moved/,
    );
  }
});
