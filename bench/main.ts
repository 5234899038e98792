// `npm run bench` runs every `bench/*.bench.ts`; `npm run bench -- segment` only those named.
import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { globSync } from 'tinyglobby';

const all = globSync('bench/*.bench.ts').map((path) => basename(path, '.bench.ts'));
const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !all.includes(name));
if (unknown.length > 0) throw new Error(`No benchmark is named ${unknown.join(', ')}. There are: ${all.join(', ')}.`);

for (const name of asked.length > 0 ? asked : all.sort()) {
  console.log(`\n# ${name}\n`);
  const { status } = spawnSync(process.execPath, ['--import', 'tsx', `bench/${name}.bench.ts`], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
