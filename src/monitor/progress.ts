// Whether a run keeps up, and how its latest frames came out.
import { hasResult, type Status } from '../shared/result.ts';
import type { Condition, Progress, Recent } from './api.ts';
import { type Row, type WatchedRun } from './watched-run.ts';

const recentFrames = 100;
const latelyMs = 30_000;
// A line with no more than this in hand, or none of it for longer than this, keeps up.
const fewFrames = 4;
const shortWaitSeconds = 5;

export function quantile(values: number[], share: number): number | undefined {
  return Float64Array.from(values).sort()[Math.min(values.length - 1, Math.floor(values.length * share))];
}

const newestFirst = (a: Row, b: Row) => b.finishedAt - a.finishedAt;

/** All that takes a pass through the rows. */
function survey({ rows }: WatchedRun, now: number) {
  let latest: Row[] = [];
  let latestFrom = 0;
  const lately = { arrived: 0, finished: 0, expired: 0 };
  let [firstReceivedAt, oldestPendingAt] = [now, now];
  for (const row of rows.values()) {
    const { receivedAt, finishedAt } = row;
    firstReceivedAt = Math.min(firstReceivedAt, receivedAt);
    if (receivedAt > now - latelyMs) lately.arrived++;
    if (finishedAt === Number.POSITIVE_INFINITY) {
      oldestPendingAt = Math.min(oldestPendingAt, receivedAt);
      continue;
    }
    if (finishedAt > now - latelyMs) {
      lately.finished++;
      if (row.entry.outcome?.status === 'expired') lately.expired++;
    }
    if (finishedAt >= latestFrom && latest.push(row) >= 20 * recentFrames) {
      latest = latest.sort(newestFirst).slice(0, recentFrames);
      latestFrom = latest.at(-1)?.finishedAt ?? 0;
    }
  }
  return { latest: latest.sort(newestFirst).slice(0, recentFrames), lately, firstReceivedAt, oldestPendingAt };
}

type Survey = ReturnType<typeof survey>;

function conditionOf(index: WatchedRun, { latest, lately, oldestPendingAt }: Survey, now: number): Condition {
  const { run, counts } = index;
  if (run.state !== 'active') return run.state;
  // Where frames are slow or rare, a long silence is no sign of anything.
  const gaps = latest.slice(1).map((row, index) => (latest[index] as Row).finishedAt - row.finishedAt);
  const silentFrom = now - Math.max(latelyMs, 5 * (quantile(gaps, 0.5) ?? 0));
  const isSilent = (latest[0]?.finishedAt ?? 0) < silentFrom;
  if (isSilent && oldestPendingAt < silentFrom) return 'stalled';
  if (!index.isFeed) {
    if (counts.pending > 0) return 'running';
    if (index.unfinishedListings().length === 0) return 'finished';
    return isSilent && Date.parse(run.createdAt) < silentFrom ? 'stalled' : 'running';
  }
  if (isSilent && counts.pending === 0) return 'idle';
  const lastFew = latest.slice(0, 10).filter((row) => row.entry.outcome?.status === 'failed');
  if (lastFew.length >= 5) return 'failing';
  if (lately.expired > 0) return 'falling-behind';
  if (counts.pending <= fewFrames || now - oldestPendingAt <= shortWaitSeconds * 1000) return 'keeping-up';
  return lately.arrived > lately.finished ? 'falling-behind' : 'catching-up';
}

/** Over the last half minute, or the last few frames where that holds too few to tell. */
function rateOf({ latest, lately, firstReceivedAt }: Survey, now: number): number {
  if (lately.finished >= 10)
    return (1000 * lately.finished) / Math.max(1000, Math.min(latelyMs, now - firstReceivedAt));
  const few = latest.slice(0, 10);
  const from = latest[10]?.finishedAt ?? firstReceivedAt;
  return (1000 * few.length) / Math.max(1000, now - from);
}

function recentOf(latest: Row[]): Recent {
  const results = latest.map((row) => row.entry.outcome).filter(hasResult);
  const latencies = latest.map((row) => (row.finishedAt - row.receivedAt) / 1000);
  const scores = results.map(({ S }) => S);
  const countOf = (status: Status) => latest.filter((row) => row.entry.outcome?.status === status).length;
  return {
    frames: latest.length,
    salient: results.filter((result) => result.salientCount > 0).length,
    discarded: countOf('discarded'),
    failed: countOf('failed'),
    expired: countOf('expired'),
    medianLatency: quantile(latencies, 0.5),
    medianS: quantile(scores, 0.5),
  };
}

/** `latest` is newest first. */
export function assess(index: WatchedRun, now = Date.now()): { progress: Progress; recent: Recent; latest: Row[] } {
  const found = survey(index, now);
  const { latest } = found;
  const condition = conditionOf(index, found, now);
  const isMoving = ['keeping-up', 'catching-up', 'falling-behind', 'failing', 'running'].includes(condition);
  const rate = isMoving ? rateOf(found, now) : 0;
  const progress: Progress = {
    condition,
    counts: { ...index.counts },
    rate,
    secondsLeft: condition === 'running' && rate > 0 ? index.counts.pending / rate : undefined,
    oldestWait: (now - found.oldestPendingAt) / 1000,
    quietFor: latest[0] && Math.max(0, now - latest[0].finishedAt) / 1000,
    since: index.since,
  };
  return { progress, recent: recentOf(latest), latest };
}
