import { codeOf, FrameError } from '../../shared/contracts/errors.ts';
import { processBytes, usableCores, usableMemory } from './capacity.ts';
import { PoolProcess } from './pool-process.ts';
import type { TaskTable } from './serve-tasks.ts';
import type { Tasks } from './tasks.ts';

export interface PoolOptions {
  /** How many processes. Default: the cores that this one may use. */
  concurrency?: number;
  /** In bytes, for all processes together. Default: three quarters of the machine's or the container's. */
  memory?: number;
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
  /** Hears what the task tells with `tellEarly`. */
  onNews?: (news: unknown) => void;
}

interface WaitingTask extends TaskOptions {
  name: string;
  argument: unknown;
  resolve(value: never): void;
  reject(error: unknown): void;
  hasCrashed?: boolean;
  /** Known once it has claimed more than it was allowed. */
  neededBytes?: number;
}

// WebAssembly memory never shrinks, so only ending the process gives a large frame's memory back.
const largeProcessBytes = 512 * 2 ** 20;
const largeIdleMs = 3000;

const heldBy = (children: Iterable<PoolProcess>) => [...children].reduce((sum, child) => sum + child.heldBytes, 0);

/**
 * Child processes, started as they are needed. A crash or an overrun costs only the task that was in hand.
 * A task starts with an equal share of the memory. One that claims more goes back to the head of the line until that
 * much is free, or until it is alone.
 */
export class Pool<Served extends TaskTable = Tasks> {
  readonly size: number;
  readonly memory: number;
  readonly #timeLimit: number;
  readonly #entry?: string;
  readonly #all = new Set<PoolProcess>();
  readonly #working = new Set<PoolProcess>();
  /** Each with the timer that ends it, if it is large. */
  readonly #idle = new Map<PoolProcess, NodeJS.Timeout | undefined>();
  readonly #urgent: WaitingTask[] = [];
  readonly #ordinary: WaitingTask[] = [];
  #finishedMs = 0;
  #isClosed = false;

  constructor({ concurrency, memory = usableMemory(), timeLimit, entry }: PoolOptions) {
    this.size = concurrency ?? Math.max(1, Math.min(usableCores(), Math.floor(memory / (2 * processBytes))));
    this.memory = memory;
    this.#timeLimit = timeLimit;
    this.#entry = entry;
  }

  /** The time that all processes have spent on tasks, those in hand included. */
  get busySeconds(): number {
    const now = performance.now();
    return [...this.#working].reduce((ms, { busySince }) => ms + now - busySince, this.#finishedMs) / 1000;
  }

  /** Starts processes ahead of the first tasks. */
  warm(count = this.size): void {
    while (this.#all.size < Math.min(count, this.size) && this.#hasRoomForProcess()) this.#start();
  }

  /** Rejects with a `FrameError`. */
  run<Name extends keyof Served & string>(
    name: Name,
    argument: Parameters<Served[Name]>[0],
    options: TaskOptions = {},
  ) {
    return new Promise<Awaited<ReturnType<Served[Name]>>>((resolve, reject) => {
      this.#lineOf(options).push({ ...options, name, argument, resolve, reject });
      this.#assign();
    });
  }

  /** Ends the processes at once. Tasks that are unfinished stay so. */
  close(): void {
    this.#isClosed = true;
    for (const child of this.#all) this.#end(child);
  }

  #lineOf({ urgent }: TaskOptions): WaitingTask[] {
    return urgent ? this.#urgent : this.#ordinary;
  }

  get #firstLine(): WaitingTask[] {
    return this.#lineOf({ urgent: this.#urgent.length > 0 });
  }

  #hasRoomForProcess(): boolean {
    return this.#all.size === 0 || heldBy(this.#all) + processBytes <= this.memory;
  }

  #assign(): void {
    if (this.#isClosed) return;
    for (const child of this.#idle.keys()) if (!child.isAlive) this.#end(child);
    while (this.#idle.size > 0 && this.#firstLine[0]) {
      // The one that worked last has its code compiled and its memory grown.
      const child = [...this.#idle.keys()].at(-1) as PoolProcess;
      const allowedBytes = this.#makeRoom(child, this.#firstLine[0]);
      if (allowedBytes === undefined) return;
      void this.#perform(child, this.#firstLine.shift() as WaitingTask, allowedBytes);
    }
    this.warm(this.#working.size + this.#urgent.length + this.#ordinary.length);
  }

  /** The memory that `child` may use for the task, or nothing if the task must wait. Idle processes give way. */
  #makeRoom(child: PoolProcess, { neededBytes }: WaitingTask): number | undefined {
    const free = () => this.memory - heldBy(this.#all) + child.heldBytes - processBytes;
    if (neededBytes === undefined) return Math.max(0, Math.min(free(), this.memory / this.size - processBytes));
    if (this.#working.size > 0 && heldBy(this.#working) + processBytes + neededBytes > this.memory) return undefined;
    for (const other of this.#idle.keys()) if (other !== child && free() < neededBytes) this.#end(other);
    return neededBytes;
  }

  #start(): void {
    const child = new PoolProcess(this.#entry);
    this.#all.add(child);
    void child.ready
      .catch((error: unknown) => this.#fail(this.#firstLine.shift(), error))
      .then(() => this.#release(child));
  }

  async #perform(child: PoolProcess, task: WaitingTask, allowedBytes: number): Promise<void> {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    this.#working.add(child);
    child.busySince = performance.now();
    try {
      task.onTurn?.();
      const request = { task: task.name, argument: task.argument, allowedBytes };
      const { value, error, claimedBytes } = await child.run(request, this.#timeLimit, task.onNews);
      // A large process is worth keeping only while large frames keep coming.
      if (claimedBytes && child.residentBytes > Math.max(largeProcessBytes, 4 * claimedBytes)) child.stop();
      if (claimedBytes && claimedBytes > allowedBytes) this.#putBack({ ...task, neededBytes: claimedBytes });
      else if (error) throw new FrameError(error.code, error.message);
      else task.resolve(value as never);
    } catch (error) {
      this.#fail(task, error);
    }
    this.#finishedMs += performance.now() - child.busySince;
    this.#working.delete(child);
    this.#release(child);
  }

  #putBack(task: WaitingTask): void {
    this.#lineOf(task).unshift(task);
  }

  /** A process can die through no fault of its task, so a first crash earns a second try. */
  #fail(task: WaitingTask | undefined, error: unknown): void {
    if (!task || this.#isClosed) return;
    if (codeOf(error) === 'crashed' && !task.hasCrashed) this.#putBack({ ...task, hasCrashed: true });
    else task.reject(error);
  }

  #release(child: PoolProcess): void {
    const replace = () => {
      this.#end(child);
      this.warm(this.#all.size + 1);
    };
    const isLarge = child.residentBytes > largeProcessBytes;
    if (child.isAlive) this.#idle.set(child, isLarge ? setTimeout(replace, largeIdleMs) : undefined);
    else this.#end(child);
    this.#assign();
  }

  #end(child: PoolProcess): void {
    child.stop();
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    this.#all.delete(child);
  }
}
