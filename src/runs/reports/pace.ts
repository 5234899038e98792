// How fast a run's frames end, for `runs status` and the page alike. Times are milliseconds since 1970.
import type { Entry } from '../record/run-index.ts';

export interface Timing {
  receivedAt: number;
  /** Infinite while it is pending. */
  finishedAt: number;
}

export interface Pace<Timed extends Timing> {
  /** The last hundred that ended, newest first. */
  latest: Timed[];
  /** Within the last half minute. */
  lately: { arrived: number; finished: Timed[] };
  /** Outcomes a second. */
  rate: number;
  /** `now` where nothing is pending. */
  oldestPendingAt: number;
  /** To have heard nothing since then is unusual for this run. */
  silentFrom: number;
  isSilent: boolean;
  /** Frames have waited through such a silence. */
  isStalled: boolean;
}

const latestKept = 100;
const latelyMs = 30_000;
const enoughForRate = 10;

export function timingOf({ frame, outcome }: Entry): Timing {
  const finishedAt = outcome ? Date.parse(outcome.finishedAt) : Number.POSITIVE_INFINITY;
  // Another machine's clock, or a frame that was listed again, can put the two the wrong way round.
  return { receivedAt: Math.min(Date.parse(frame.receivedAt), finishedAt), finishedAt };
}

export function quantile(values: number[], share: number): number | undefined {
  return Float64Array.from(values).sort()[Math.min(values.length - 1, Math.floor(values.length * share))];
}

const newest = <Timed extends Timing>(frames: Timed[]) =>
  frames.sort((a, b) => b.finishedAt - a.finishedAt).slice(0, latestKept);

/** All that takes a pass through the frames. */
function survey<Timed extends Timing>(frames: Iterable<Timed>, now: number) {
  let latest: Timed[] = [];
  let latestFrom = 0;
  const lately = { arrived: 0, finished: [] as Timed[] };
  let [firstReceivedAt, oldestPendingAt] = [now, now];
  for (const frame of frames) {
    const { receivedAt, finishedAt } = frame;
    firstReceivedAt = Math.min(firstReceivedAt, receivedAt);
    if (receivedAt > now - latelyMs) lately.arrived++;
    if (finishedAt === Number.POSITIVE_INFINITY) {
      oldestPendingAt = Math.min(oldestPendingAt, receivedAt);
      continue;
    }
    if (finishedAt > now - latelyMs) lately.finished.push(frame);
    if (finishedAt >= latestFrom && latest.push(frame) >= 20 * latestKept) {
      latest = newest(latest);
      latestFrom = latest.at(-1)?.finishedAt ?? 0;
    }
  }
  return { latest: newest(latest), lately, firstReceivedAt, oldestPendingAt };
}

/** Over the last half minute, or the last few frames where that holds too few to tell. */
function rateOf({ latest, lately, firstReceivedAt }: ReturnType<typeof survey>, now: number): number {
  const since = (time: number, count: number) => (1000 * count) / Math.max(1000, now - time);
  if (lately.finished.length >= enoughForRate) {
    return since(Math.max(now - latelyMs, firstReceivedAt), lately.finished.length);
  }
  return since(latest[enoughForRate]?.finishedAt ?? firstReceivedAt, Math.min(latest.length, enoughForRate));
}

export function paceOf<Timed extends Timing>(frames: Iterable<Timed>, now: number): Pace<Timed> {
  const found = survey(frames, now);
  const { latest, lately, oldestPendingAt } = found;
  // Where frames are slow or rare, a long silence is no sign of anything.
  const gaps = latest.slice(1).map((frame, index) => (latest[index] as Timed).finishedAt - frame.finishedAt);
  const silentFrom = now - Math.max(latelyMs, 5 * (quantile(gaps, 0.5) ?? 0));
  const isSilent = (latest[0]?.finishedAt ?? 0) < silentFrom;
  const isStalled = isSilent && oldestPendingAt < silentFrom;
  return { latest, lately, rate: rateOf(found, now), oldestPendingAt, silentFrom, isSilent, isStalled };
}
