// Installs and builds whatever is missing or out of date. Plain JavaScript, since it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const project = fileURLToPath(new URL('..', import.meta.url));
const modified = (path) => statSync(join(project, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(join(project, folder), { recursive: true }).map((name) => join(folder, name));

function npm(words) {
  // Standard output is kept for the results of the command that follows.
  const { status } = spawnSync(`npm ${words}`, { cwd: project, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) npm('ci --include=dev');

const built = modified('dist/types/index.d.ts');
const sources = ['package.json', ...filesIn('src'), ...filesIn('scripts')];
if (sources.some((path) => modified(path) > built)) npm('run --silent build');
