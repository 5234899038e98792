// `npm start` shows segline at work on a simulated conveyor. `npm start -- WORDS` is `segline WORDS`.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const bin = inProject('dist/cli/main.js');

function segline(...words) {
  const { status } = spawnSync(process.execPath, [bin, ...words], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

if (process.argv.length > 2) {
  // npm moves to the project's folder, but the user's paths start where they typed the command.
  process.chdir(process.env.INIT_CWD ?? '.');
  await import(pathToFileURL(bin).href);
} else {
  const frames = inProject('demo/frames');
  if (!existsSync(frames)) segline('simulate', frames, '--count', '12');
  segline('run', frames, '--out', inProject('demo/results'));
  console.log('\nFor your own images: npm start -- run my-images --out results');
}
