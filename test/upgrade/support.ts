// Gives each test a fresh copy of what a release wrote.
import { cpSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { afterEach, beforeEach } from 'vitest';
import { killCommands, segline, startSegline } from '../support/cli.ts';

const writtenAt = 1_798_761_600;

export const contentsOf = (paths) => paths.map((path) => readFileSync(path, 'hex'));

export function useFixtureOf(release: string) {
  // A frame's id follows from its path, size and time, so the files go back to where and when they were.
  const cwd = `/tmp/segline-${release}`;
  const filesIn = (pattern) => globSync(pattern, { cwd, absolute: true }).sort();
  const inStore = (words) => segline([...words.split(' '), '--out', 'store'], { cwd });

  function clear() {
    killCommands();
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
  afterEach(clear);
  beforeEach(() => {
    clear();
    cpSync(`test/upgrade/fixtures/${release}`, cwd, { recursive: true });
    for (const path of filesIn('**')) utimesSync(path, writtenAt, writtenAt);
  });

  async function serve(words) {
    const server = startSegline([...words.split(' '), '--out', 'store', '--port', '0'], { cwd });
    const [, url] = await server.says(/"url":"(.+?)"/);
    return (path) => fetch(url + path);
  }
  return { cwd, filesIn, inStore, serve };
}
