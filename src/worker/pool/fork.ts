// Starts pool processes. It imports nothing of ours, so that a command can start one before it has loaded the rest.
import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';

const collectorFlags = [
  // The pool has a process for each core, so helper threads only compete with the others.
  '--single-threaded-gc',
  // V8 counts a frame's arrays against the heap, and would mark all of a small heap every few frames.
  '--initial-old-space-size=48',
  // This frees those arrays sooner, so that the process holds no more for it.
  '--max-semi-space-size=4',
];

let spare: ChildProcess | undefined;

/** `entry` is the process's script, if not segline's own. */
export function forkProcess(entry?: string): ChildProcess {
  const child = spare;
  if (entry || !child?.connected) {
    return fork(entry ?? createRequire(import.meta.url).resolve('#pool-child'), {
      serialization: 'advanced',
      // In place of the parent's flags, such as --inspect.
      execArgv: collectorFlags,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
  }
  spare = undefined;
  for (const handle of handlesOf(child)) handle?.ref();
  return child;
}

const handlesOf = (child: ChildProcess) => [child, child.channel, child.stderr as Socket | null];

/** Gives the next `forkProcess` a head start. Until then it keeps nothing alive, and Node holds back its messages. */
export function forkAhead(): void {
  spare = forkProcess().on('error', () => {});
  for (const handle of handlesOf(spare)) handle?.unref();
  // No pool is coming after all, as when the frames go to a queue.
  setTimeout(() => spare?.kill('SIGKILL'), 2000).unref();
}
