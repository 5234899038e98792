import { FrameError } from '../../shared/contracts/errors.ts';
import { Pool } from '../../worker/pool/pool.ts';
import type { Tasks } from '../../worker/pool/tasks.ts';

const timeLimit = 600;
const idleMs = 120_000;

/** One process for what the page rebuilds, so that looking never holds up a frame. It lives only while it is wanted. */
export class Rebuilder {
  #pool?: Pool;
  #inHand = 0;
  #idle?: NodeJS.Timeout;

  /** A task is dropped if whoever asked has gone by its turn, as when someone pages through frames. */
  async run<Name extends keyof Tasks>(
    task: Name,
    argument: Parameters<Tasks[Name]>[0],
    signal: AbortSignal,
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const onTurn = () => {
      if (signal.aborted) throw new FrameError('withdrawn', 'Nobody waits for it any more.');
    };
    clearTimeout(this.#idle);
    this.#pool ??= new Pool({ concurrency: 1, timeLimit });
    this.#inHand++;
    try {
      return await this.#pool.run(task, argument, { onTurn });
    } finally {
      if (--this.#inHand === 0) this.#idle = setTimeout(() => this.close(), idleMs).unref();
    }
  }

  close(): void {
    this.#pool?.close();
    this.#pool = undefined;
  }
}
