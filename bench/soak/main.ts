// `npm run soak` runs both soaks; `npm run soak -- switches` only the one named. Each lists its variables at its top.
import { spawnSync } from 'node:child_process';

const soaks = ['switches', 'faults'];
const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !soaks.includes(name));
if (unknown.length > 0) throw new Error(`No soak is named ${unknown.join(', ')}. There are: ${soaks.join(', ')}.`);

for (const name of asked.length > 0 ? asked : soaks) {
  const { status } = spawnSync(process.execPath, ['--import', 'tsx', `bench/soak/${name}.ts`], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
