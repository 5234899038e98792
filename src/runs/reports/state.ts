// A run's state, worked out once for the page and for `runs status` and `runs list`. Durations are seconds.
import { driftsOf } from '../../shared/contracts/camera.ts';
import { isPostsOnly } from '../../shared/contracts/frame.ts';
import { type FeedStatus, isAlive, type ProducerReport, silentAfterMs } from '../record/producer-status.ts';
import type { Run } from '../record/run-file.ts';
import type { Counts } from '../record/run-index.ts';
import { Activity, isLost, latelyMs, quantile, type Timing } from './activity.ts';
import type { CurrentRate } from './reject-rate.ts';
import { cameraOf, framesForCamera, mostFailing, mostUnfit, type Symptom, someFailing } from './symptoms.ts';

/** What can be wrong with a line, the gravest first. Several may hold at once. */
const troubles = [
  'blocked',
  'stalled',
  'idle',
  'failing',
  'unfit',
  'falling-behind',
  'rejecting',
  'undelivered',
  'drifting',
] as const;
const lineConditions = [...troubles, 'waiting', 'catching-up', 'keeping-up'] as const;
export type Condition = (typeof lineConditions)[number] | 'running' | 'finished' | 'empty' | 'paused' | 'cancelled';

export interface RunState {
  /** The word that scripts read. A run that a feed adds to is `open` where another is `finished`. */
  state: 'unfinished' | 'finished' | 'open' | 'paused' | 'cancelled';
  condition: Condition;
  /** What else is wrong. */
  also: Condition[];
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
  /** Why it is `blocked`, `undelivered` or `drifting`. */
  sentences: Record<'blocked' | 'undelivered' | 'drifting', string[]>;
  failures?: Symptom;
  unfit?: Symptom;
  /** Of a line's live objects, or of its items where it is tracked. */
  rejectRate?: CurrentRate;
  /** The folders that its running feeds follow. */
  folders: string[];
  /** Where several feeds share the run. */
  feeds: FeedState[];
  /** Frames expire or are overwritten before their turn. */
  isLosing: boolean;
}

export interface FeedState extends RunState {
  folder: string;
  line: string;
  /** It has stopped, and every feed that runs was started since, so it no longer counts towards the run's condition. */
  isRetired: boolean;
}

export interface RunFacts {
  run: Pick<Run, 'state' | 'createdAt' | 'feeds' | 'recipe'>;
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

const alive = (producers: ProducerReport[], now: number) => producers.filter((report) => isAlive(report, now));

export function activityFor<Timed extends Timing>(producers: ProducerReport[], now = Date.now()): Activity<Timed> {
  const activity = new Activity<Timed>(now, Math.max(0, ...alive(producers, now).map(({ startedAt }) => startedAt)));
  const feeds = producers.filter(({ feed }) => feed);
  for (const report of feeds.length > 1 ? feeds : []) {
    activity.feeds.set((report.feed as FeedStatus).folder, activityFor([report], now));
  }
  return activity;
}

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

type Backlog = ReturnType<typeof backlogOf>;

function paceOf({ now, lately, pending }: Activity, feeds: FeedStatus[], { backlog, leftOver }: Backlog): Condition {
  // Live frames go first, so they wait only where more come than can be done.
  const isBehind = pending.live.count > fewFrames && now - pending.live.since > shortWaitMs;
  if (isBehind && lately.arrived > lately.finished) return 'falling-behind';
  const hasEarlier =
    pending.earlier.count + pending.retry.count - leftOver > 0 || feeds.some(({ isCatchingUp }) => isCatchingUp);
  return isBehind || (hasEarlier && backlog > 0) ? 'catching-up' : 'keeping-up';
}

/** The gravest of a line's conditions, and its other troubles. */
function ranked(conditions: (Condition | false | undefined)[]): Pick<RunState, 'condition' | 'also'> {
  const condition = lineConditions.find((each) => conditions.includes(each)) as Condition;
  return { condition, also: troubles.filter((each) => each !== condition && conditions.includes(each)) };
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

function stateAsOne({ run, counts, isListing, producers, activity }: RunFacts): RunState {
  const { now, startedAt, pending, lately, lastReceived } = activity;
  const [latest, live] = [activity.latest.list(), activity.live.list()];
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
    hasProducer === false ? silentAfterMs() : Math.max(silenceMs, hasProducer && !isFeed ? archivePatienceMs : 0);
  // The frames' silence needs time to tell anything, but a feed's own does not.
  const hasStopped = isFeed && hasProducer === false && reports.length === 0;
  const isQuietSince = (...times: number[]) => hasStopped || now - Math.max(lastEndedAt, ...times) > patienceMs;
  const camera = cameraOf(live.slice(0, framesForCamera));
  const sentences = {
    blocked: [...new Set(reports.flatMap(({ problems }) => problems))],
    undelivered: feeds.flatMap(({ undelivered }) => undelivered),
    drifting: camera ? driftsOf(camera) : [],
  };
  const failures = mostFailing(latest) ?? (isFeed ? someFailing(live, now) : undefined);
  const unfit = mostUnfit(live);
  const rejectRate = (run.recipe.track ? activity.items : activity.objects).current();
  const isLosing = isFeed && (lately.lost > 0 || latest.slice(0, 1).some(isLost));

  const hasArchiveWork = isListing || (isFed ? pending.listing.count : counts.pending) > 0;
  const state = wordFor(run, hasArchiveWork);

  /** Why no frames end, if none do. */
  function standstill(): Condition | undefined {
    if (sentences.blocked.length > 0) return 'blocked';
    if (backlog > 0 && isQuietSince(startedAt, waitingSince)) return 'stalled';
    if (!isFeed)
      return isQuietSince(startedAt, lastReceived?.receivedAt ?? Date.parse(run.createdAt)) ? 'stalled' : undefined;
    if (backlog === 0 && isQuietSince()) return counts.listed === 0 && hasProducer !== false ? 'waiting' : 'idle';
  }
  const whileWorking = () => [
    paceOf(activity, feeds, waiting),
    isLosing && ('falling-behind' as const),
    failures && ('failing' as const),
    unfit ? ('unfit' as const) : sentences.drifting.length > 0 && ('drifting' as const),
    rejectRate?.isHigh && ('rejecting' as const),
  ];
  function conditions(): Pick<RunState, 'condition' | 'also'> {
    if (state === 'paused' || state === 'cancelled') return { condition: state, also: [] };
    if (!isFeed && !hasArchiveWork) return { condition: counts.listed > 0 ? 'finished' : 'empty', also: [] };
    const still = standstill();
    if (!isFeed) return { condition: still ?? (failures ? 'failing' : 'running'), also: [] };
    return ranked([...(still ? [still] : whileWorking()), sentences.undelivered.length > 0 && 'undelivered']);
  }
  const { condition, also } = conditions();
  const rate = isAtRest(condition) ? 0 : rateOf(activity, latest, silenceMs);
  return {
    state,
    condition,
    also,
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
    sentences,
    failures,
    unfit,
    rejectRate,
    folders: feeds.map(({ folder }) => folder).filter((folder) => !isPostsOnly(folder)),
    feeds: [],
    isLosing,
  };
}

function feedStates({ run, producers, activity }: RunFacts): FeedState[] {
  const commands = producers.filter(({ feed }) => !feed);
  const running = alive(producers, activity.now).filter(({ feed }) => feed);
  return [...activity.feeds].map(([folder, part]) => {
    const report = producers.find(({ feed }) => feed?.folder === folder) as ProducerReport;
    const facts = { run, counts: part.counts, isListing: false, producers: [report, ...commands], activity: part };
    const isRetired = running.length > 0 && running.every(({ startedAt }) => startedAt > report.reportedAt);
    return { ...stateAsOne(facts), folder, line: report.line, isRetired };
  });
}

/** Feeds that share a run would hide each other's troubles, so each is judged alone, and the run has the gravest. */
export function stateOf(facts: RunFacts): RunState {
  const whole = stateAsOne(facts);
  const feeds = whole.isFeed && facts.run.state === 'active' ? feedStates(facts) : [];
  if (feeds.length === 0) return whole;
  const conditions = feeds.flatMap(({ condition, also, isRetired }) => (isRetired ? [] : [condition, ...also]));
  return { ...whole, ...ranked(conditions), feeds };
}
