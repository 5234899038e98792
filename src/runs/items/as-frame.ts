// An item in the form of its last frame with one object, so that it is counted, found and sorted as frames are.
import { resultOf } from '../../shared/contracts/result.ts';
import type { Item } from '../../tracking/types.ts';
import type { Entry } from '../record/run-index.ts';

/** Nothing until that frame has its result. */
export function asFrame<Last extends Entry>(item: Item, last?: Last): (Last & { item: Item }) | undefined {
  const result = resultOf(last?.outcome);
  if (!last || !result) return undefined;
  const { verdict, score, grade, model } = item;
  const counts = {
    objectCount: 1,
    rejectCount: Number(verdict === 'reject'),
    gradeCounts: grade ? { [grade]: 1 } : {},
  };
  const frame = { ...last.frame, id: item.item };
  return { ...last, frame, outcome: { ...result, verdict, score, model, ...counts }, item };
}
