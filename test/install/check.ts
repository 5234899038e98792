// `npm run test:install`: installs the package as a user does, from a tarball and from the last commit, and uses it.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { until } from '../support/until.ts';

const program = `
import { readImage, segment, type Segmentation } from 'segline';
const result: Segmentation = await segment(await readImage('frames/frame-000001.png'));
// @ts-expect-error: the types are real
const wrong = () => segment({ width: 1 });
console.log(result.regionCount);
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
  assert.deepEqual(shipped.sort(), ['LICENSE', 'README.md', 'dist', 'package.json']);

  run(folder, 'npx', '--no', 'segline', 'simulate', 'frames', '--count', '1');
  const { status, result } = JSON.parse(
    run(folder, 'npx', '--no', 'segline', 'run', 'frames', '--out', 'results', '--json'),
  );
  assert.equal(status, 'accepted');

  writeFileSync(join(folder, 'program.ts'), program);
  run(folder, resolve('node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2023', 'program.ts');
  assert.equal(
    Number(run(folder, process.execPath, 'program.js')),
    JSON.parse(readFileSync(result, 'utf8')).regionCount,
  );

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
