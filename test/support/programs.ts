// Finds the programs that tests and benchmarks run, and installs missing ones from conda-forge into `.tools`.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const tools = fileURLToPath(new URL('../../.tools', import.meta.url));

export function onPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => join(folder, program)).find((path) => existsSync(path));
}

/** The path of `program` in `.tools/<environment>`, which is made from `packages` if it is not there. */
export function fromConda(program: string, environment: string, packages: string[]): string | undefined {
  const prefix = join(tools, environment);
  const find = () => ['bin', 'sbin'].map((folder) => join(prefix, folder, program)).find((path) => existsSync(path));
  const installer = ['micromamba', 'mamba', 'conda'].map(onPath).find(Boolean);
  if (!find() && installer) {
    console.warn(`Installing ${packages.join(', ')} into ${prefix}`);
    const words = ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages];
    spawnSync(installer, words, { stdio: ['ignore', 2, 2] });
  }
  return find();
}
