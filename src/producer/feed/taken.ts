// A frame from when a feed takes it until its outcome is in the record.
import pTimeout from 'p-timeout';
import type { Job } from '../../shared/contracts/job.ts';
import type { News } from './message.ts';
import type { HeldPicture } from './pictures.ts';

export interface Arrival extends News {
  /** It has an entry in the inbox. */
  isPosted?: boolean;
  /** An earlier feed left it without an outcome in the record. */
  isUnfinished?: boolean;
  /** Its posted picture, until that is in the store. */
  picture?: HeldPicture;
  awaited?: Job['awaited'];
}

export interface Taken extends Arrival {
  priority: Job['kind'];
  /** For a posted picture, it resolves once a kill can no longer lose the frame. */
  admitted?: Promise<void>;
  /** The number of its line in the record. */
  listed?: number;
  /** A post that came while its outcome was being written down. */
  next?: Arrival;
  /** This feed will do no more for it. */
  isLeft?: boolean;
  waiters: Set<() => void>;
}

/** Changes a frame, and tells the clients that wait for it. */
export function advance(taken: Taken, changes: Pick<Taken, 'early' | 'outcome' | 'isLeft'>): void {
  Object.assign(taken, changes);
  for (const waiter of taken.waiters) waiter();
}

/** Resolves once the frame has its outcome or, if that is enough, an early result. It waits no longer than `waitMs`. */
export async function untilItHas(taken: Taken, enough: 'early' | 'outcome', waitMs: number): Promise<void> {
  const isOver = () => taken[enough] ?? taken.outcome ?? taken.isLeft;
  if (waitMs === 0 || isOver()) return;
  let waiter = () => {};
  const over = new Promise<void>((resolve) => taken.waiters.add((waiter = () => (isOver() ? resolve() : undefined))));
  await pTimeout(over, { milliseconds: waitMs, message: false });
  taken.waiters.delete(waiter);
}
