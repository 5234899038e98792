// Runs the built command, as a user does.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { until } from './until.ts';

export const bin = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

interface Options {
  cwd?: string;
  env?: Record<string, string>;
  /** Standard input. With `null` it stays open. */
  input?: string | Buffer | null;
}

const running = new Set<ChildProcess>();

/** Kills the commands that are still running. */
export function killCommands(): void {
  for (const child of running) child.kill('SIGKILL');
}
process.on('exit', killCommands);

export function startSegline(args: string[], { cwd, env, input = '' }: Options = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('SEGLINE_'));
  const child = spawn(process.execPath, [bin, ...args], { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  running.add(child);
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  if (input !== null) child.stdin.on('error', () => {}).end(input);
  const ended = once(child, 'close').then(([status]) => {
    running.delete(child);
    return { status: status as number | null, ...output };
  });
  return {
    child,
    /** What it has printed so far. */
    output,
    ended,
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
    /** Waits for standard error to match. */
    says: (pattern: RegExp) =>
      until(`segline ${args[0]} to say ${pattern}`, () => {
        const match = pattern.exec(output.stderr);
        if (!match && !running.has(child)) throw new Error(`segline ${args[0]} ended:\n${output.stderr}`);
        return match;
      }),
  };
}

export const segline = (args: string[], options?: Options) => startSegline(args, options).ended;

/** Resolves once it takes frames. `url` serves its metrics. */
export async function startWorker(redisUrl: string, args: string[] = [], options?: Options) {
  const worker = startSegline(['worker', '--redis', redisUrl, '--port', '0', '--concurrency', '1', ...args], options);
  const [, url] = await worker.says(/"url":"(.+?)"[^]*Taking frames/);
  return { ...worker, url };
}

/** The whole lines of JSON in `text`. */
export const jsonLines = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
