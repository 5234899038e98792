import { availableParallelism } from 'node:os';
import { codeOf, FrameError } from '../shared/errors.ts';
import { PoolProcess } from './pool-process.ts';
import type { TaskRequest } from './serve-tasks.ts';
import type { Tasks } from './tasks.ts';

export interface PoolOptions {
  /** How many processes. Default: the cores that this one may use. */
  concurrency?: number;
  /** In seconds, for one task. */
  timeLimit: number;
  /** The processes' script, if not segline's own. */
  entry?: string;
}

export interface TaskOptions {
  /** Goes before every waiting task that is not. */
  urgent?: boolean;
  /** Called when a process is free for the task. If it throws, the task fails with that error, unstarted. */
  onTurn?(): void;
}

interface WaitingTask extends TaskOptions {
  request: TaskRequest;
  resolve(value: never): void;
  reject(error: unknown): void;
  hasCrashed?: boolean;
}

// WebAssembly memory never shrinks, so only ending the process gives a large frame's memory back.
const largeProcessBytes = 512 * 2 ** 20;

/** Child processes, started as they are needed. A crash or an overrun costs only the task that was in hand. */
export class Pool {
  readonly size: number;
  readonly #timeLimit: number;
  readonly #entry?: string;
  readonly #all = new Set<PoolProcess>();
  readonly #idle: PoolProcess[] = [];
  readonly #urgent: WaitingTask[] = [];
  readonly #ordinary: WaitingTask[] = [];
  #starting = 0;
  #isClosed = false;

  constructor({ concurrency, timeLimit, entry }: PoolOptions) {
    this.size = concurrency ?? availableParallelism();
    this.#timeLimit = timeLimit;
    this.#entry = entry;
  }

  /** How many processes have a task. */
  get busy(): number {
    return this.#all.size - this.#idle.length - this.#starting;
  }

  /** Starts processes ahead of the first tasks. */
  warm(count = this.size): void {
    while (this.#all.size < Math.min(count, this.size)) this.#start();
  }

  /** Rejects with a `FrameError`. */
  run<Name extends keyof Tasks>(task: Name, argument: Parameters<Tasks[Name]>[0], options: TaskOptions = {}) {
    return new Promise<Awaited<ReturnType<Tasks[Name]>>>((resolve, reject) => {
      this.#lineOf(options).push({ ...options, request: { task, argument }, resolve, reject });
      this.#assign();
    });
  }

  /** Ends the processes at once. Tasks that are unfinished stay so. */
  close(): void {
    this.#isClosed = true;
    for (const child of this.#all) child.stop();
  }

  #lineOf({ urgent }: TaskOptions): WaitingTask[] {
    return urgent ? this.#urgent : this.#ordinary;
  }

  #nextTask(): WaitingTask | undefined {
    return this.#urgent.shift() ?? this.#ordinary.shift();
  }

  #assign(): void {
    if (this.#isClosed) return;
    const waiting = () => this.#urgent.length + this.#ordinary.length;
    while (this.#idle.length > 0 && waiting() > 0) {
      const child = this.#idle.pop() as PoolProcess;
      if (child.isAlive) void this.#perform(child, this.#nextTask() as WaitingTask);
      else this.#all.delete(child);
    }
    while (this.#starting < waiting() && this.#all.size < this.size) this.#start();
  }

  #start(): void {
    const child = new PoolProcess(this.#entry);
    this.#all.add(child);
    this.#starting++;
    void child.ready
      .catch((error: unknown) => this.#fail(this.#nextTask(), error))
      .then(() => {
        this.#starting--;
        this.#release(child);
      });
  }

  async #perform(child: PoolProcess, task: WaitingTask): Promise<void> {
    try {
      task.onTurn?.();
      const { value, error, residentBytes } = await child.run(task.request, this.#timeLimit);
      if (residentBytes > largeProcessBytes) child.stop();
      if (error) throw new FrameError(error.code, error.message);
      task.resolve(value as never);
    } catch (error) {
      this.#fail(task, error);
    }
    this.#release(child);
  }

  /** A process can die through no fault of its task, so a first crash earns a second try. */
  #fail(task: WaitingTask | undefined, error: unknown): void {
    if (!task || this.#isClosed) return;
    if (codeOf(error) === 'crashed' && !task.hasCrashed) this.#lineOf(task).unshift({ ...task, hasCrashed: true });
    else task.reject(error);
  }

  #release(child: PoolProcess): void {
    if (child.isAlive) this.#idle.push(child);
    else this.#all.delete(child);
    this.#assign();
  }
}
