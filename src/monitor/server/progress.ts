// Whether a run keeps up, and how its latest frames came out.
import { type Pace, paceOf, quantile } from '../../runs/reports/pace.ts';
import { hasResult, type Status } from '../../shared/contracts/result.ts';
import type { Condition, Progress, Recent } from './api.ts';
import type { Row, WatchedRun } from './watched-run.ts';

// A line with no more than this in hand, or none of it for longer than this, keeps up.
const fewFrames = 4;
const shortWaitMs = 5000;

const countOf = (status: Status, rows: Row[]) => rows.filter((row) => row.entry.outcome?.status === status).length;

function archiveCondition(index: WatchedRun, { isSilent, silentFrom }: Pace<Row>): Condition {
  if (index.counts.pending > 0) return 'running';
  if (index.unfinishedListings().length === 0) return 'finished';
  return isSilent && Date.parse(index.run.createdAt) < silentFrom ? 'stalled' : 'running';
}

function lineCondition(pending: number, pace: Pace<Row>, now: number): Condition {
  const { latest, lately, oldestPendingAt, isSilent } = pace;
  if (isSilent && pending === 0) return 'idle';
  if (countOf('failed', latest.slice(0, 10)) >= 5) return 'failing';
  if (countOf('expired', lately.finished) > 0) return 'falling-behind';
  if (pending <= fewFrames || now - oldestPendingAt <= shortWaitMs) return 'keeping-up';
  return lately.arrived > lately.finished.length ? 'falling-behind' : 'catching-up';
}

function conditionOf(index: WatchedRun, pace: Pace<Row>, now: number): Condition {
  if (index.run.state !== 'active') return index.run.state;
  if (pace.isStalled) return 'stalled';
  return index.isFeed ? lineCondition(index.counts.pending, pace, now) : archiveCondition(index, pace);
}

function recentOf(latest: Row[]): Recent {
  const results = latest.map((row) => row.entry.outcome).filter(hasResult);
  const latencies = latest.map((row) => (row.finishedAt - row.receivedAt) / 1000);
  const scores = results.map(({ S }) => S);
  return {
    frames: latest.length,
    salient: results.filter((result) => result.salientCount > 0).length,
    discarded: countOf('discarded', latest),
    failed: countOf('failed', latest),
    expired: countOf('expired', latest),
    medianLatency: quantile(latencies, 0.5),
    medianS: quantile(scores, 0.5),
  };
}

/** `latest` is newest first. */
export function assess(index: WatchedRun, now = Date.now()): { progress: Progress; recent: Recent; latest: Row[] } {
  const pace = paceOf(index.rows.values(), now);
  const { latest } = pace;
  const condition = conditionOf(index, pace, now);
  const isMoving = ['keeping-up', 'catching-up', 'falling-behind', 'failing', 'running'].includes(condition);
  const rate = isMoving ? pace.rate : 0;
  const progress: Progress = {
    condition,
    counts: { ...index.counts },
    rate,
    secondsLeft: condition === 'running' && rate > 0 ? index.counts.pending / rate : undefined,
    oldestWait: (now - pace.oldestPendingAt) / 1000,
    quietFor: latest[0] && Math.max(0, now - latest[0].finishedAt) / 1000,
    since: index.since,
  };
  return { progress, recent: recentOf(latest), latest };
}
