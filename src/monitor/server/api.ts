// What the page's server tells the browser. Times are milliseconds since 1970, and durations are seconds.
import type { Counts } from '../../runs/record/run-index.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outcome, Result } from '../../shared/contracts/result.ts';

export interface FrameRow extends Pick<Frame, 'id' | 'name' | 'tags'> {
  outcome?: Outcome;
}

export type Condition =
  | 'keeping-up'
  | 'catching-up'
  | 'falling-behind'
  | 'stalled'
  | 'failing'
  | 'idle'
  | 'running'
  | 'finished'
  | 'paused'
  | 'cancelled';

export interface Progress {
  condition: Condition;
  counts: Counts;
  /** Outcomes a second, lately. */
  rate: number;
  secondsLeft?: number;
  /** How long the oldest pending frame has waited. */
  oldestWait: number;
  /** Since the last outcome. */
  quietFor?: number;
  /** Set where only the frames from this time on are held. */
  since?: number;
}

export interface RunSummary {
  name: string;
  isFeed?: boolean;
  method?: string;
  createdAt?: string;
  /** Absent while its record is being read. */
  progress?: Progress;
  /** Why it cannot be read. */
  problem?: string;
}

export interface StoreState {
  store: string;
  /** Why it shows no runs, where that is more than waiting for the first. */
  absence?: string;
}

export interface RunList extends StoreState {
  runs: RunSummary[];
}

/** One value for each of `times`, which is where its step ends. */
export type Timeline = { times: number[] } & Record<
  'arrived' | 'finished' | 'medianLatency' | 'slowLatency' | 'backlog' | 'medianS' | 'lowestS',
  (number | null)[]
>;

/** Of the latest frames. */
export interface Recent {
  frames: number;
  salient: number;
  discarded: number;
  failed: number;
  expired: number;
  medianLatency?: number;
  medianS?: number;
}

export interface Line {
  run: RunSummary;
  progress: Progress;
  recent: Recent;
  timeline: Timeline;
  /** Newest first. */
  latest: FrameRow[];
}

export interface LineReport extends StoreState {
  /** The names to choose from. */
  runs: string[];
  line?: Line;
}

export const rangeMinutes = [5, 60, 480] as const;
export const orders = ['newest', 'lowest-s', 'highest-s', 'salient', 'name'] as const;
export type Order = (typeof orders)[number];
export const pageSize = 48;

export interface Cause {
  code: string;
  count: number;
  example: string;
}

export interface RunReport {
  run: RunSummary;
  progress: Progress;
  salientFrames: number;
  causes: Cause[];
  /** Some of its tags, as `key=value`, to suggest. */
  tags: string[];
  retryCommand: string;
  /** How many frames pass the filters, of which `frames` is one page. */
  matches: number;
  page: number;
  frames: FrameRow[];
}

export interface FrameReport {
  frame: Frame;
  outcome?: Outcome;
  result?: Result;
  /** With a region count after it, the command that gives that level of the hierarchy. */
  levelCommand: string;
  /** The ids of its neighbours, in the order of listing. */
  previous?: string;
  next?: string;
}

/** Stands in for a part of a frame that cannot be rebuilt. */
export interface Unavailable {
  unavailable: string;
}
