// A run's state, worked out once for the page and for `runs status` and `runs list`. Durations are seconds.
import type { FeedStatus, ProducerReport } from '../record/producer-status.ts';
import type { Run } from '../record/run-file.ts';
import type { Counts } from '../record/run-index.ts';
import { Activity, isLost, latelyMs, quantile, type Timing } from './activity.ts';

type FeedCondition = 'keeping-up' | 'catching-up' | 'falling-behind' | 'undelivered' | 'waiting' | 'idle';
type ArchiveCondition = 'running' | 'finished' | 'empty';
export type Condition = FeedCondition | ArchiveCondition | 'blocked' | 'stalled' | 'failing' | 'paused' | 'cancelled';

export interface RunState {
  /** The word that scripts read. A run that a feed adds to is `open` where another is `finished`. */
  state: 'unfinished' | 'finished' | 'open' | 'paused' | 'cancelled';
  condition: Condition;
  /** A feed and `segline run` with one recipe share a run. It then counts as whichever took the latest frame. */
  isFeed: boolean;
  counts: Counts;
  /** More frames are still to be listed, so no share or time left is known. */
  isListing: boolean;
  /** The frames that wait, with those that a feed has not recorded yet. */
  backlog: number;
  /** Frames of a feed that a retry left undone when it stopped. No feed takes them, so they are not in `backlog`. */
  leftOver: number;
  /** How long the oldest of them has waited. */
  oldestWait: number;
  /** Outcomes a second, lately. */
  rate: number;
  secondsLeft?: number;
  /** Since the last outcome. */
  quietFor?: number;
  /** Whether a producer reports. Absent where none ever has. */
  hasProducer?: boolean;
  /** Why it is `blocked`, or `undelivered`. */
  problems: string[];
  /** Frames expire or are overwritten before their turn. */
  isLosing: boolean;
}

export interface RunFacts {
  run: Pick<Run, 'state' | 'createdAt' | 'feeds'>;
  counts: Counts;
  /** One of the run's listings has not reached its end. */
  isListing: boolean;
  producers: ProducerReport[];
  /** From `activityFor`, with every frame added. */
  activity: Activity;
}

// A line with no more than this in hand, or none of it for longer than this, keeps up.
const fewFrames = 4;
const shortWaitMs = 5000;
// An archive's frames may be slow and end in bunches, so it gets longer while its producer is known to be alive.
const archivePatienceMs = 120_000;
const enoughForRate = 10;

/** Nothing changes in these until a producer acts. */
export const isAtRest = (condition: Condition) =>
  ['paused', 'cancelled', 'finished', 'empty', 'stalled', 'waiting', 'idle'].includes(condition);

const alive = (producers: ProducerReport[], now: number) =>
  producers.filter(({ reportedAt, feed }) => now - reportedAt < latelyMs && !feed?.hasStopped);

export const activityFor = <Timed extends Timing>(producers: ProducerReport[], now = Date.now()) =>
  new Activity<Timed>(now, Math.max(0, ...alive(producers, now).map(({ startedAt }) => startedAt)));

/** The time between each frame and the one that ended before it. */
const gapsOf = (latest: Timing[]) =>
  latest.slice(1).map((frame, at) => (latest[at] as Timing).finishedAt - frame.finishedAt);

/** Where frames are slow or rare, a long silence is no sign of anything. */
const usualSilenceMs = (latest: Timing[]) => Math.max(latelyMs, 5 * (quantile(gapsOf(latest), 0.5) ?? 0));

/** Over the last half minute, or the last few frames where that holds too few. A pause before them does not count. */
function rateOf({ now, startedAt, firstReceivedAt, lately }: Activity, latest: Timing[], silenceMs: number): number {
  const firstAfterPause = latest[gapsOf(latest).findIndex((gap) => gap > silenceMs)];
  const from = Math.max(firstReceivedAt, startedAt, firstAfterPause?.finishedAt ?? 0);
  const since = (time: number, count: number) => (1000 * count) / Math.max(1000, now - time);
  if (lately.finished >= enoughForRate) return since(Math.max(from, now - latelyMs), lately.finished);
  const times = latest.map(({ finishedAt }) => finishedAt).filter((time) => time > from);
  return since(times[enoughForRate] ?? from, Math.min(times.length, enoughForRate));
}

function isFailing(latest: Timing[]): boolean {
  const lastTen = latest.slice(0, 10);
  const failed = lastTen.filter(({ status }) => status === 'failed').length;
  return failed >= 5 || failed > lastTen.length / 2;
}

type Backlog = ReturnType<typeof backlogOf>;

function workingFeedCondition(
  activity: Activity,
  feeds: FeedStatus[],
  { backlog, leftOver }: Backlog,
  isLosing: boolean,
): Condition {
  const { now, lately, pending } = activity;
  // Live frames go first, so they wait only where more come than can be done.
  const isBehind = pending.live.count > fewFrames && now - pending.live.since > shortWaitMs;
  if (isLosing || (isBehind && lately.arrived > lately.finished)) return 'falling-behind';
  if (feeds.some(({ undelivered }) => undelivered.length > 0)) return 'undelivered';
  const hasEarlier =
    pending.earlier.count + pending.retry.count - leftOver > 0 || feeds.some(({ isCatchingUp }) => isCatchingUp);
  return isBehind || (hasEarlier && backlog > 0) ? 'catching-up' : 'keeping-up';
}

function backlogOf(counts: Counts, { now, pending }: Activity, feeds: FeedStatus[], hasCommand: boolean) {
  const leftOver = hasCommand ? 0 : pending.retry.count;
  const reported = feeds.reduce((sum, feed) => sum + feed.backlog.frames, 0);
  const times = [
    ...[pending.listing, pending.live, pending.earlier].map(({ since }) => since),
    hasCommand ? pending.retry.since : now,
    ...feeds.map((feed) => feed.backlog.oldestReceivedAt ?? now),
  ];
  return { backlog: Math.max(counts.pending - leftOver, reported), leftOver, waitingSince: Math.min(...times) };
}

/** A pause means nothing to a run that has nothing left to do. */
function wordFor({ state, feeds }: RunFacts['run'], hasArchiveWork: boolean): RunState['state'] {
  const ifActive = hasArchiveWork ? 'unfinished' : feeds.length > 0 ? 'open' : 'finished';
  return state === 'active' || (state === 'paused' && ifActive === 'finished') ? ifActive : state;
}

export function stateOf({ run, counts, isListing, producers, activity }: RunFacts): RunState {
  const { now, startedAt, pending, lately, lastReceived } = activity;
  const latest = activity.latest();
  const lastEndedAt = latest[0]?.finishedAt ?? 0;
  const isFed = run.feeds.length > 0;
  const reports = alive(producers, now);
  const feeds = reports.flatMap(({ feed }) => feed ?? []);
  const isFeed = isFed && (lastReceived?.origin !== 'listing' || (feeds.length > 0 && pending.listing.count === 0));
  const ofItsKind = producers.filter(({ feed }) => Boolean(feed) === isFeed);
  const hasProducer = ofItsKind.length > 0 ? alive(ofItsKind, now).length > 0 : undefined;

  const waiting = backlogOf(counts, activity, feeds, reports.length > feeds.length);
  const { backlog, leftOver, waitingSince } = waiting;
  const silenceMs = usualSilenceMs(latest);
  const patienceMs =
    hasProducer === false ? latelyMs : Math.max(silenceMs, hasProducer && !isFeed ? archivePatienceMs : 0);
  // Silence needs time to tell anything, but a feed's last report does not.
  const hasStopped = hasProducer === false && reports.length === 0 && ofItsKind.every(({ feed }) => feed?.hasStopped);
  const isQuietSince = (...times: number[]) => hasStopped || now - Math.max(lastEndedAt, ...times) > patienceMs;
  const blockers = [...new Set(reports.flatMap(({ problems }) => problems))];
  const isLosing = isFeed && (lately.lost > 0 || latest.slice(0, 1).some(isLost));

  const hasArchiveWork = isListing || (isFed ? pending.listing.count : counts.pending) > 0;
  const state = wordFor(run, hasArchiveWork);

  function conditionOf(): Condition {
    if (state === 'paused' || state === 'cancelled') return state;
    if (!isFeed && !hasArchiveWork) return counts.listed > 0 ? 'finished' : 'empty';
    if (blockers.length > 0) return 'blocked';
    if (backlog > 0 && isQuietSince(startedAt, waitingSince)) return 'stalled';
    if (!isFeed) {
      const lastListedAt = lastReceived?.receivedAt ?? Date.parse(run.createdAt);
      if (isQuietSince(startedAt, lastListedAt)) return 'stalled';
      return isFailing(latest) ? 'failing' : 'running';
    }
    if (backlog === 0 && isQuietSince()) return counts.listed === 0 && hasProducer !== false ? 'waiting' : 'idle';
    return isFailing(latest) ? 'failing' : workingFeedCondition(activity, feeds, waiting, isLosing);
  }
  const condition = conditionOf();
  const rate = isAtRest(condition) ? 0 : rateOf(activity, latest, silenceMs);
  return {
    state,
    condition,
    isFeed,
    counts: { ...counts },
    isListing,
    backlog,
    leftOver,
    oldestWait: Math.max(0, now - waitingSince) / 1000,
    rate,
    secondsLeft: condition === 'running' && !isListing && rate > 0 ? backlog / rate : undefined,
    quietFor: latest[0] && Math.max(0, now - lastEndedAt) / 1000,
    hasProducer,
    problems: [...blockers, ...feeds.flatMap(({ undelivered }) => undelivered)],
    isLosing,
  };
}
