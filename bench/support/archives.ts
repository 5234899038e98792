// Archives to run on, and what the processes of a run use. The figures come from /proc, so they need Linux.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { killCommands, segline } from '../../test/support/cli.ts';

export const scratch = mkdtempSync(join(tmpdir(), 'segline-bench-'));
process.on('exit', () => {
  killCommands();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
process.on('SIGINT', () => process.exit(1));

/** Runs a command that must succeed, and adds how long it took. */
export async function timed(args: string[], options?) {
  const started = performance.now();
  const ending = await segline(args, options);
  if (ending.status !== 0)
    throw new Error(`segline ${args.join(' ')} failed:\n${ending.stderr}${ending.stdout.slice(-2000)}`);
  return { ...ending, seconds: (performance.now() - started) / 1000 };
}

/** The bytes of some simulated frames. */
export async function simulatedFrames(side: number, count = 20): Promise<Buffer[]> {
  const folder = mkdtempSync(join(scratch, 'simulated-'));
  await timed(['simulate', folder, '--count', `${count}`, '--width', `${side}`, '--height', `${side}`]);
  const names = readdirSync(folder).filter((name) => name.endsWith('.png'));
  return names.map((name) => readFileSync(join(folder, name)));
}

export const archivePath = (index: number, extension = 'png') =>
  `lot-${Math.floor(index / 1000)}/frame-${index}.${extension}`;

/** A folder of `count` frames, in lots of a thousand, that repeat these files. */
export function archiveOf(files: Buffer[], count: number, extension?: string): string {
  const folder = mkdtempSync(join(scratch, 'archive-'));
  for (let index = 0; index < count; index++) {
    if (index % 1000 === 0) mkdirSync(join(folder, `lot-${index / 1000}`));
    writeFileSync(join(folder, archivePath(index, extension)), files[index % files.length]);
  }
  return folder;
}

export const newStore = () => mkdtempSync(join(scratch, 'store-'));

function fromProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // The process has ended.
    return '';
  }
}

const megabytes = (field: RegExp) => (pid: number) => Number(field.exec(fromProc(pid, 'status'))?.[1] ?? 0) * 1.024e-3;
export const peakMegabytes = megabytes(/VmHWM:\s*(\d+)/);
export const residentMegabytes = megabytes(/VmRSS:\s*(\d+)/);

/** User and system time so far, of all its threads. */
export function cpuMs(pid: number): number {
  const fields = fromProc(pid, 'stat').replace(/.*\) /, '').split(' ');
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

export const childrenOf = (pid: number) => fromProc(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);

/** Calls `onCount` with the number of lines that a command has printed, as it grows. */
export function countLines({ child }, onCount: (count: number) => void): void {
  let count = 0;
  child.stdout.on('data', (text: string) => onCount((count += text.split('\n').length - 1)));
}

/** Resolves when a feed has logged this many results, and rejects if it ends first. */
export function segmentedAll({ child, output, ended }, count: number): Promise<void> {
  return new Promise((resolve, reject) => {
    child.stderr.on('data', () => output.stderr.split('Segmented').length > count && resolve());
    ended.then(() => reject(new Error(`The feed ended:\n${output.stderr.slice(-2000)}`)));
  });
}
