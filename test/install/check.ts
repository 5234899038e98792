// `npm run test:install`: installs the package as a user does, from a tarball and from the last commit, and uses it.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { until } from '../support/until.ts';

const program = `
import { inspect, type Inspection, type Model, readImage, segment, type Segmentation } from 'segline';
import model from './model.json' with { type: 'json' };
const image = await readImage('examples/faulty/frame-000021.png');
const plain: Segmentation = await segment(image);
const judged: Inspection = await inspect(image, model as Model);
// @ts-expect-error: the types are real
const wrong = () => segment({ width: 1 });
console.log(JSON.stringify([plain.regionCount, judged.score]));
`;

const run = (cwd, command, ...words) =>
  execFileSync(command, words, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 2] });

async function checkPage(folder) {
  const words = ['node_modules/.bin/segline', 'monitor', '--out', 'results', '--port', '0'];
  const monitor = spawn(process.execPath, words, { cwd: folder });
  try {
    let log = '';
    monitor.stderr.on('data', (text) => (log += text));
    const [url] = await until('the monitor to listen', () => /http:\/\/127\.0\.0\.1:\d+/.exec(log));
    const page = await (await fetch(url)).text();
    const assets = [...page.matchAll(/(?:src|href)="([^":]+\.(?:js|css))"/g)].map((match) => match[1]);
    assert(assets.length >= 2, `The page names no script and style:\n${page}`);
    for (const asset of assets) assert.equal((await fetch(new URL(asset, url))).status, 200, asset);
  } finally {
    monitor.kill();
  }
}

async function check(folder, source) {
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  run(folder, 'npm', 'install', '--prefer-offline', source);
  const shipped = readdirSync(join(folder, 'node_modules/segline')).filter((name) => name !== 'node_modules');
  assert.deepEqual(shipped.sort(), ['LICENSE', 'README.md', 'dist', 'examples', 'package.json']);

  const segline = (words) => run(folder, 'npx', '--no', 'segline', ...words.split(' '));
  segline('simulate examples --examples --count 20 --width 128 --height 128 --defects russet');
  segline('teach examples --model model.json');
  const words = 'run examples/faulty/frame-000021.png --out results --json';
  const [plain, judged] = [words, `${words} --model model.json`].map((each) => JSON.parse(segline(each)));
  assert.equal(judged.verdict, 'reject');

  writeFileSync(join(folder, 'program.ts'), program);
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--resolveJsonModule'];
  run(folder, resolve('node_modules/.bin/tsc'), ...flags, 'program.ts');
  const { regionCount } = JSON.parse(readFileSync(plain.result, 'utf8'));
  assert.deepEqual(JSON.parse(run(folder, process.execPath, 'program.js')), [regionCount, judged.score]);

  await checkPage(folder);
  console.log(`Installed and used: ${source}`);
}

const scratch = mkdtempSync(join(tmpdir(), 'segline-install-'));
try {
  run('.', 'npm', 'pack', '--silent', '--pack-destination', scratch);
  const tarball = join(scratch, readdirSync(scratch)[0]);
  for (const source of [tarball, `git+${pathToFileURL('.').href}`])
    await check(mkdtempSync(join(scratch, 'user-')), source);
} finally {
  rmSync(scratch, { recursive: true });
}
