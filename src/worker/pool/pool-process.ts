import type { ChildProcess } from 'node:child_process';
import { FrameError } from '../../shared/contracts/errors.ts';
import { processBytes } from './capacity.ts';
import { forkProcess } from './fork.ts';
import type { TaskNews, TaskReply, TaskRequest } from './serve-tasks.ts';

/** One child process, which does one task at a time. */
export class PoolProcess {
  /** Settles when it can take a task, or has died trying. */
  readonly ready: Promise<unknown>;
  isAlive = true;
  /** As of its last reply. */
  residentBytes = 0;
  /** When it took its latest task, by `performance.now`. */
  busySince = 0;
  #allowedBytes = 0;
  readonly #child: ChildProcess;
  #awaited?: { resolve(reply: TaskReply): void; reject(error: Error): void };
  #onNews?: (news: unknown) => void;
  #lastWords = '';

  constructor(entry?: string) {
    this.#child = forkProcess(entry);
    this.#child.stderr?.on('data', (bytes: Buffer) => {
      this.#lastWords = (this.#lastWords + bytes.toString()).slice(-8000);
    });
    this.#child.on('message', (reply: TaskReply | TaskNews) => {
      if ('news' in reply) return this.#onNews?.(reply.news);
      this.residentBytes = reply.residentBytes;
      this.#awaited?.resolve(reply);
    });
    this.#child.on('error', (error) => this.#died(error.message));
    this.#child.on('close', (status, signal) => this.#died(signal ?? `status ${status}`));
    this.ready = this.#nextReply();
  }

  /** The memory that it has, or may come to have with the task in hand. */
  get heldBytes(): number {
    return Math.max(this.residentBytes, processBytes + this.#allowedBytes);
  }

  async run(request: TaskRequest, timeLimitSeconds: number, onNews?: (news: unknown) => void): Promise<TaskReply> {
    this.#onNews = onNews;
    const reply = this.#nextReply();
    const timer = setTimeout(() => {
      const message = `It took more than the time limit of ${timeLimitSeconds} s. Raise --time-limit if it needs more.`;
      this.#awaited?.reject(new FrameError('timed-out', message));
      this.stop();
    }, timeLimitSeconds * 1000);
    this.#lastWords = '';
    this.#allowedBytes = request.allowedBytes;
    this.#child.send(request);
    return reply.finally(() => {
      clearTimeout(timer);
      this.#allowedBytes = 0;
    });
  }

  stop(): void {
    this.isAlive = false;
    this.#child.kill('SIGKILL');
  }

  #nextReply(): Promise<TaskReply> {
    return new Promise((resolve, reject) => {
      this.#awaited = { resolve, reject };
    });
  }

  #died(how: string): void {
    this.stop();
    const likely = how === 'SIGKILL' ? ' The machine may be short of memory.' : '';
    const said = /^[\w ]*(error|fatal|abort).*/im.exec(this.#lastWords)?.[0];
    this.#awaited?.reject(new FrameError('crashed', `Its process ended with ${how}.${said ? ` ${said}` : likely}`));
  }
}
