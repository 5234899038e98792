import { codeOf, messageOf } from '../shared/errors.ts';

export interface TaskRequest {
  task: string;
  argument: unknown;
}

export interface TaskReply {
  value?: unknown;
  error?: { code: string; message: string };
  residentBytes: number;
}

/** Answers the pool's requests, one at a time, after a first reply that says that the process is ready. */
export function serveTasks(tasks: Record<string, (argument: never) => Promise<unknown>>): void {
  const reply = (answer: Omit<TaskReply, 'residentBytes'>) =>
    process.send?.({ ...answer, residentBytes: process.memoryUsage.rss() });

  process.on('message', ({ task, argument }: TaskRequest) => {
    tasks[task]?.(argument as never).then(
      (value) => reply({ value }),
      (error: unknown) => reply({ error: { code: codeOf(error) ?? 'unsegmentable', message: messageOf(error) } }),
    );
  });
  // A terminal and systemd signal the whole group. It is the parent that decides when a frame in hand is given up.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
  process.on('disconnect', () => process.exit());
  reply({});
}
