import { execFileSync, spawnSync } from 'node:child_process';

const listed = (program: string, args: string[]) => spawnSync(program, args, { encoding: 'utf8' }).stdout.trim();

/** One that has ended but was not yet waited for does not count. */
export const isRunning = (pid: number) => /^[^Z]/.test(listed('ps', ['-o', 'stat=', '-p', `${pid}`]));

/** Its writes stop short after this many bytes, and fail, as on a full disk. Needs Linux's `prlimit`. */
export function limitFileSize(pid: number, bytes: number | 'unlimited'): void {
  execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`]);
}

export const childPids = (pid: number) =>
  listed('pgrep', ['-P', `${pid}`])
    .split('\n')
    .filter(Boolean)
    .map(Number);
