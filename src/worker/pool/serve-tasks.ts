// A pool process's side of the talk with its pool.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Worker } from 'node:worker_threads';
import { codeOf, messageOf } from '../../shared/contracts/errors.ts';

export type TaskTable = Record<string, (argument: never) => Promise<unknown>>;

export interface TaskRequest {
  task: string;
  argument: unknown;
  /** The memory that the task may claim. */
  allowedBytes: number;
}

/** What a task tells before it is done. */
export interface TaskNews {
  news: unknown;
}

export interface TaskReply {
  value?: unknown;
  error?: { code: string; message: string };
  /** Where this is over what was allowed, the task gave up for that reason. */
  claimedBytes?: number;
  residentBytes: number;
}

let allowedBytes = Number.POSITIVE_INFINITY;
let claimedBytes: number | undefined;

/** Call it before taking the memory. If that is not free it throws, and the pool starts the task again when it is. */
export function claimMemory(bytes: number): void {
  claimedBytes = bytes;
  if (bytes > allowedBytes) throw new Error('The memory is not free.');
}

export const tellEarly = (news: unknown) => void process.send?.({ news } satisfies TaskNews);

const largeClaimBytes = 200e6;
let collect: (() => void) | undefined;

/** V8 would keep a large frame's arrays until the next frame had taken as much again. */
function collectGarbage(): void {
  if (!collect) setFlagsFromString('--expose-gc');
  collect ??= runInNewContext('gc') as () => void;
  // The second waits for what the first frees in the background.
  collect();
  collect();
}

/** A task that hangs keeps the main thread from ever hearing that the parent was killed. */
function endWithParent(): void {
  const watch = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 1000)`;
  new Worker(watch, { eval: true }).unref();
  process.on('disconnect', () => process.exit());
}

/** Answers the pool's requests, one at a time, after a first reply that says that the process is ready. */
export function serveTasks(tasks: TaskTable): void {
  function reply(answer: Pick<TaskReply, 'value' | 'error'>): void {
    if (claimedBytes && claimedBytes > largeClaimBytes) collectGarbage();
    process.send?.({ ...answer, claimedBytes, residentBytes: process.memoryUsage.rss() });
  }

  process.on('message', (request: TaskRequest) => {
    allowedBytes = request.allowedBytes;
    claimedBytes = undefined;
    tasks[request.task]?.(request.argument as never).then(
      (value) => reply({ value }),
      (error: unknown) => reply({ error: { code: codeOf(error) ?? 'unsegmentable', message: messageOf(error) } }),
    );
  });
  // A terminal and systemd signal the whole group. It is the parent that decides when a frame in hand is given up.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
  reply({});
  endWithParent();
}
