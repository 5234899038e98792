// Models of simulated oranges, and pictures that they have not seen, for the tests of a line.
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { segline } from './cli.ts';

/** `models` gives the flags that each is taught with, by its name. */
export function useOranges(models: Record<string, string[]> = { first: [] }) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'segline-oranges-')));
  async function run(...words: string[]) {
    const { status, stderr } = await segline(words, { cwd: top });
    expect(status, stderr).toBe(0);
  }
  const look = '--examples --width 128 --height 128'.split(' ');
  beforeAll(async () => {
    await Promise.all([
      run('simulate', 'teach', ...look, '--count', '24'),
      run('simulate', 'check', ...look, '--count', '8', '--seed', '2'),
    ]);
    for (const [name, flags] of Object.entries(models))
      await run('teach', 'teach', '--model', `${name}.json`, ...flags);
  });
  afterAll(() => rmSync(top, { recursive: true, force: true, maxRetries: 3 }));
  const folderOf = (kind: string) => join(top, 'check', kind);
  return {
    folderOf,
    model: (name = 'first') => join(top, `${name}.json`),
    pictures: (kind: string) => readdirSync(folderOf(kind)).map((name) => readFileSync(join(folderOf(kind), name))),
  };
}
