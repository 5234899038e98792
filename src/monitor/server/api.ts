// What the page's server tells the browser. Times are milliseconds since 1970, and durations are seconds.
import type { Rate } from '../../grading/evaluation.ts';
import type { InspectedObject } from '../../grading/types.ts';
import type { Step } from '../../runs/reports/next-steps.ts';
import type { RunState } from '../../runs/reports/state.ts';
import type { Totals } from '../../runs/reports/totals.ts';
import type { CameraFigure } from '../../shared/contracts/camera.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outcome, Result, ResultSummary } from '../../shared/contracts/result.ts';
import type { Item } from '../../tracking/types.ts';

/** One view of an item: a frame's id, and the number of its object there. */
export interface View {
  frame: string;
  object: number;
}

/** A frame, or an item. The outcome of an item is that of its last frame, with its own verdict, score and grade. */
export interface FrameRow extends Pick<Frame, 'id' | 'name' | 'tags'> {
  outcome?: Outcome;
  /** It was in a feed's folder before the feed started. */
  isEarlier?: boolean;
  item?: Pick<Item, 'reason' | 'views'> & {
    /** Its worst view if it is rejected, and else the middle one, which is most likely whole. */
    shown: View;
  };
}

export interface Progress extends RunState {
  /** Set where only the frames from this time on are held. */
  since?: number;
  steps: Step[];
  /** Its feed has stopped, and the one that now follows its folder writes to this run. */
  movedTo?: string;
}

export interface RunSummary {
  name: string;
  /** The `--line` of its producers, where they were given one. */
  lines?: string[];
  method?: string;
  createdAt?: string;
  /** The one in force. */
  model?: string;
  /** Its goods are counted as items, each once, and not as the objects of each frame. */
  isTracked?: boolean;
  /** The folders whose frames it was given with the tag `truth`. */
  examples?: string[];
  /** Absent while its record is being read. */
  progress?: Progress;
  /** Where its frames have verdicts. */
  objects?: ObjectCounts;
  mistakes?: Evaluation['mistakes'];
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

/** What a run with verdicts sorts by now. */
export interface Grading {
  scoreLimit: number;
  /** Best first, then any from before a switch, and `reject` last. None without `--grades`. */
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
  /** Ratios to the taught values, where the model gives any. */
  camera?: Record<CameraFigure, Series>;
}

/** Leaves out the files from before a feed started. */
export interface VerdictTimeline extends Record<'rejectShare' | 'medianScore' | 'highScore', Series> {
  /** Of the whole time that is shown, which begins at `since`. */
  total: ObjectCounts;
  since: number;
  /** One for each of the run's grades. */
  grades: { count: number; shares: Series }[];
}

/** Of the latest frames: on a line its live ones, once it has any. */
export interface Recent extends Record<'frames' | 'salient' | 'rejected' | 'discarded' | 'failed', number> {
  expired: number;
  superseded: number;
  medianLatency?: number;
  medianPeakS?: number;
  medianScore?: number;
  camera?: Record<CameraFigure, number>;
  /** The filters that list just these frames. */
  list: Record<string, string>;
}

/** What a bookmark follows: the run whose feed started last on a line or a folder, or else one run. */
export type LineAddress = Partial<Record<'line' | 'folder' | 'run', string>>;

export interface Line {
  run: RunSummary;
  /** The most lasting one that leads here. */
  address: LineAddress;
  progress: Progress;
  recent: Recent;
  timeline: Timeline;
  /** Newest first. */
  latest: FrameRow[];
  grading?: Grading;
  lastReject?: FrameRow;
  /** Newest first, where it is tracked. */
  latestItems?: FrameRow[];
  switches: { at: number; label: string }[];
}

export interface LineReport extends StoreState {
  /** What there is to choose from. */
  runs: string[];
  lines: LineAddress[];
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

export interface TotalsRow extends Record<'frames' | 'pending' | 'failed' | 'objects' | 'rejects', number> {
  value: string;
  /** One count for each of the run's grades. */
  grades: number[];
}

/** One page of the totals for each value of `by`. */
export interface TotalsPage {
  by: string;
  rows: TotalsRow[];
  count: number;
  page: number;
}

export const totalsPageSize = 250;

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
  totals?: TotalsPage;
  /** What it lists, and what the choices count. */
  rows: 'frames' | 'items';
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
  /** Absent under grades, which have bounds of their own. */
  scoreLimit?: number;
  /** The ids of the items that it shows, by the numbers of its objects. */
  items: Record<number, string>;
  /** With a region count after it, the command that gives that level of the hierarchy. */
  levelCommand: string;
  /** Why that command would give other labels now. */
  commandProblem?: string;
}

/** What a model found in a frame, without its regions. */
export interface FrameObjects extends Pick<ResultSummary, 'width' | 'height' | 'isFileless'> {
  name: string;
  /** None where its files were pruned. */
  objects: InspectedObject[];
}

export interface ItemReport {
  item: Item;
  /** Absent under grades. */
  scoreLimit?: number;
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
