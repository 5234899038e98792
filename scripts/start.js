// `npm start` shows segline at work on a simulated conveyor. `node scripts/start.js WORDS` is `segline WORDS`.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import './ready.js';

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function segline(...words) {
  const { status } = spawnSync(process.execPath, [fileURLToPath(import.meta.url), ...words], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

if (process.argv.length > 2) {
  // npm moves to the project's folder, but the user's paths start where they typed the command.
  process.chdir(process.env.INIT_CWD ?? '.');
  await import('../dist/cli/main.js');
} else {
  const [examples, frames, model] = ['examples', 'frames', 'model.json'].map((name) => inProject(`demo/${name}`));
  const look = ['--stalks', '--fruit', '2', '--width', '448', '--height', '256'];
  if (!existsSync(examples)) segline('simulate', examples, '--examples', '--count', '24', ...look);
  if (!existsSync(frames)) segline('simulate', frames, '--count', '12', '--seed', '2', ...look);
  segline('teach', examples, '--model', model);
  console.log();
  segline('run', frames, '--model', model, '--out', inProject('demo/results'));
  console.log('\nFor your own images: node scripts/start.js run my-images --out results');
}
