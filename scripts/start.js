// `npm start` shows segline at work on a simulated conveyor. `node scripts/start.js WORDS` is `segline WORDS`.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import './ready.js';

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function command(words, output) {
  const stdio = ['inherit', output, 'inherit'];
  const { status, stdout } = spawnSync(process.execPath, [fileURLToPath(import.meta.url), ...words], { stdio });
  if (status !== 0) process.exit(status ?? 1);
  return stdout;
}
const segline = (...words) => command(words, 'inherit');
const outputOf = (...words) => command(words, 'pipe');

if (process.argv.length > 2) {
  // npm moves to the project's folder, but the user's paths start where they typed the command.
  process.chdir(process.env.INIT_CWD ?? '.');
  await import('../dist/cli/main.js');
} else {
  // It is there only after ready.js has installed it.
  const { parse } = await import('csv-parse/sync');
  const [examples, belt, model, results] = ['oranges', 'belt', 'model.json', 'results'].map((name) =>
    inProject(`demo/${name}`),
  );
  const look = ['--stalks', '--fruit', '3', '--diameter', '100', '--width', '448', '--height', '256'];
  if (!existsSync(examples)) segline('simulate', examples, '--examples', '--count', '24', ...look);
  if (!existsSync(belt)) segline('simulate', belt, '--speed', '60', '--roll', '--items', '12', '--seed', '2', ...look);
  segline('teach', examples, '--model', model);
  console.log();
  // A run keeps to one model, and a newer segline teaches another.
  rmSync(`${results}/belt`, { recursive: true, force: true });
  segline('run', belt, '--model', model, '--track', '--out', results, '--run', 'belt');
  console.log('\nEach orange was seen in several frames as it rolled by, and has one verdict:');
  const items = outputOf('export', 'belt', '--out', results, '--rows', 'items');
  for (const [place, { verdict, views, reason }] of parse(items, { columns: true, bom: true }).entries()) {
    console.log(`${String(place + 1).padStart(4)}  ${verdict.padEnd(6)}  ${views.padStart(2)} views  ${reason}`);
  }
  console.log('\nFor your own images: node scripts/start.js run my-images --out results');
}
