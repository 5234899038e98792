// Puts a feed's frames in the order of capture. They come nearly in order, so only a frame after a gap has to wait.
import type { Frame } from '../../shared/contracts/frame.ts';
import {
  byName,
  bySequence,
  countSteps,
  type Numbering,
  riseTo,
  sequenceOf,
  usualRise,
} from '../../tracking/numbering.ts';

export interface OrderState extends Numbering {
  /** The latest arrival among the frames that have had their turn. */
  arrivedAt: number;
  /** Numbers that were given up, between `after` and `before`, and for how many more frames that is remembered. */
  gaps: { after: number; before: number; framesLeft: number }[];
}

export const noOrder = (): OrderState => ({ rises: [], arrivedAt: 0, gaps: [] });

export const arrivalOf = (frame: Frame) => frame.arrivedAt ?? Date.parse(frame.receivedAt);

/** How long a frame waits for one that its number shows to be missing, and for one that nothing shows. */
export const waitsMs = { gap: 500, unnumbered: 20 };
const framesPerGap = 1000;

const byArrival = (a: Frame, b: Frame) => arrivalOf(a) - arrivalOf(b) || byName(a, b);

export interface Waiting {
  frame: Frame;
  number?: number;
}

/** Whether frames that were captured after it have had their turn. */
export function isLate(state: OrderState, { frame, number }: Waiting): boolean {
  const isEarlier = arrivalOf(frame) < state.arrivedAt;
  if (number === undefined || state.last === undefined || !isCounted(state, frame)) return isEarlier;
  return (
    number <= state.last && (isEarlier || state.gaps.some(({ after, before }) => after < number && number < before))
  );
}

const isCounted = (state: OrderState, frame: Frame) =>
  sequenceOf(frame) !== undefined || usualRise(state) !== undefined;

/** The frame whose turn is next, and how long after it came that turn is. */
export function chooseNext<Entry extends Waiting>(
  state: OrderState,
  waiting: Entry[],
): { entry: Entry; waitMs: number } {
  const { last = Infinity } = state;
  const rise = usualRise(state);
  let higher: Entry | undefined;
  for (const entry of waiting) {
    const { number = -Infinity } = entry;
    if (number <= last || number >= (higher?.number ?? Infinity) || !isCounted(state, entry.frame)) continue;
    higher = entry;
    if (rise && riseTo(state, entry.frame) < 1.5 * rise) return { entry, waitMs: 0 };
  }
  if (higher) return { entry: higher, waitMs: rise ? waitsMs.gap : waitsMs.unnumbered };
  const entry = waiting.reduce((a, b) => ((bySequence(b.frame, a.frame) || byArrival(b.frame, a.frame)) < 0 ? b : a));
  return { entry, waitMs: state.arrivedAt === 0 ? waitsMs.gap : waitsMs.unnumbered };
}

/** Gives the state after a frame's turn, and how many frames on from the last it is. */
export function advance(before: OrderState, { frame, number }: Waiting): { state: OrderState; steps: number } {
  const isOnward = number !== undefined && number > (before.last ?? -Infinity);
  const gaps = isOnward ? before.gaps.map((gap) => ({ ...gap, framesLeft: gap.framesLeft - 1 })) : [];
  const state = {
    ...before,
    arrivedAt: Math.max(before.arrivedAt, arrivalOf(frame)),
    gaps: gaps.filter(({ framesLeft }) => framesLeft > 0).slice(-20),
  };
  const steps = countSteps(state, frame);
  if (isOnward && (before.last === undefined || riseTo(before, frame) > (usualRise(before) ?? 0) * 1.5)) {
    // Only the few numbers before the first can be late, and a lower one is a counter that has started again.
    state.gaps.push({
      after: before.last ?? number - 10,
      before: number,
      framesLeft: before.last === undefined ? 30 : framesPerGap,
    });
  }
  return { state, steps };
}
