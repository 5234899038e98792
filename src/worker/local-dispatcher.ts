import type { Dispatcher } from '../shared/contracts/dispatcher.ts';
import { type FrameContext, processFrame, Withdrawn } from './process-frame.ts';

/** Hands frames straight to this process's pool. */
export function createLocalDispatcher(context: FrameContext): Dispatcher {
  let isWithdrawn = false;
  const onTurn = () => {
    if (isWithdrawn) throw new Withdrawn();
  };
  return {
    // For each process one frame in hand, one next in line, and some being published.
    window: context.pool.size * 4,
    pool: context.pool,
    submit: (job, posting) =>
      processFrame(job, context, { ...posting, onTurn, isNew: job.kind === 'live' }).catch((error: unknown) => {
        if (!isWithdrawn) throw error;
        return undefined;
      }),
    async withdraw() {
      isWithdrawn = true;
    },
    async close() {
      context.pool.close();
    },
  };
}
