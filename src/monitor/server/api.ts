// What the page's server tells the browser. Times are milliseconds since 1970, and durations are seconds.
import type { Rate } from '../../grading/evaluation.ts';
import type { Step } from '../../runs/reports/next-steps.ts';
import type { RunState } from '../../runs/reports/state.ts';
import type { Totals } from '../../runs/reports/totals.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outcome, Result, ResultSummary } from '../../shared/contracts/result.ts';

export interface FrameRow extends Pick<Frame, 'id' | 'name' | 'tags'> {
  outcome?: Outcome;
}

export interface Progress extends RunState {
  /** Set where only the frames from this time on are held. */
  since?: number;
  steps: Step[];
}

export interface RunSummary {
  name: string;
  /** The `--line` of its producers, where they were given one. */
  lines?: string[];
  method?: string;
  createdAt?: string;
  /** Absent while its record is being read. */
  progress?: Progress;
  /** Where its frames have verdicts. */
  objects?: ObjectCounts;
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

export type ObjectCounts = Pick<Totals, 'objects' | 'rejects'>;

/** What a run with verdicts sorts by. */
export interface Grading {
  scoreLimit: number;
  /** Best first, with `reject` last. None without `--grades`. */
  grades: string[];
}

export type Series = (number | null)[];

/** Each series has one value for each of `times`, which is where its step ends. */
export interface Timeline
  extends Record<
    'arrived' | 'finished' | 'medianLatency' | 'slowLatency' | 'backlog' | 'medianPeakS' | 'lowestPeakS',
    Series
  > {
  times: number[];
  verdicts?: VerdictTimeline;
}

export interface VerdictTimeline extends Record<'rejectShare' | 'medianScore' | 'highScore', Series> {
  /** Of the whole time that is shown, which begins at `since`. */
  total: ObjectCounts;
  since: number;
  /** One for each of the run's grades. */
  grades: { count: number; shares: Series }[];
}

/** Of the latest frames. */
export interface Recent extends Record<'frames' | 'salient' | 'rejected' | 'discarded' | 'failed', number> {
  expired: number;
  superseded: number;
  medianLatency?: number;
  medianPeakS?: number;
  medianScore?: number;
}

export interface Line {
  run: RunSummary;
  progress: Progress;
  recent: Recent;
  timeline: Timeline;
  /** Newest first. */
  latest: FrameRow[];
  grading?: Grading;
  lastReject?: FrameRow;
}

export interface LineReport extends StoreState {
  /** The names to choose from. */
  runs: string[];
  line?: Line;
}

export const rangeMinutes = [5, 60, 480] as const;
export const orders = ['newest', 'highest-score', 'lowest-score', 'lowest-s', 'highest-s', 'salient', 'name'] as const;
export type Order = (typeof orders)[number];
export const pageSize = 48;

export interface Cause {
  code: string;
  count: number;
  example: string;
}

/** The filters that offer a row of choices. */
export const choiceFilters = ['status', 'verdict', 'grade'] as const;
export type ChoiceFilter = (typeof choiceFilters)[number];

/** For each choice, how many frames it would give beside the other filters. The choice `''` is all of them. */
export type ChoiceCounts = Record<ChoiceFilter, [choice: string, count: number][]>;

/** Of frames with the tag `truth`, as `segline evaluate` gives them. */
export interface Evaluation {
  scores: Record<'sound' | 'faulty', number[]>;
  /** Of the verdicts that were given. Absent where there is no such frame. */
  mistakes: Partial<Record<'sound' | 'faulty' | 'empty', Rate>>;
}

export interface RunReport {
  run: RunSummary;
  progress: Progress;
  grading?: Grading;
  evaluation?: Evaluation;
  causes: Cause[];
  retryCommand?: string;
  /** Some of its tags, as `key=value`, to suggest. */
  tags: string[];
  tagKeys: string[];
  /** By the tag `by`: the last rows, and how many there are. */
  totals?: { by: string; rows: [value: string, Totals][]; count: number };
  choices: ChoiceCounts;
  /** How many frames pass the filters, of which `frames` is one page. */
  matches: number;
  page: number;
  frames: FrameRow[];
}

/** Where `result.json` is gone, the summary in the record stands in, with no regions and no curve. */
export type ShownResult = ResultSummary & Pick<Result, 'regions' | 'curve'> & Partial<Result>;

export interface FrameReport {
  frame: Frame;
  outcome?: Outcome;
  result?: ShownResult;
  /** Why `result` is only a summary. */
  problem?: string;
  scoreLimit: number;
  /** With a region count after it, the command that gives that level of the hierarchy. */
  levelCommand: string;
  /** Why that command would give other labels now. */
  commandProblem?: string;
}

/** The ids on either side of a frame in a list. */
export interface Neighbours {
  previous?: string;
  next?: string;
}

/** Stands in for a part of a frame that cannot be rebuilt. */
export interface Unavailable {
  unavailable: string;
}
