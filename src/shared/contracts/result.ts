// How a frame ends: its files' formats, which docs/results.md describes, and their summary. The page's script uses it too.
import type { InspectedObject, Judgement } from '../../grading/types.ts';
import { type Findings, measures } from '../../pipeline/findings.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import type { Region } from '../../segmentation/types.ts';
import type { Frame, Tags } from './frame.ts';

export const resultFile = 'result.json';
export const failureFile = 'failure.json';

export const stages = [
  'read',
  'decode',
  'initialise',
  'merge',
  'select',
  'finish',
  'judge',
  'encode',
  'publish',
] as const;
export type Stage = (typeof stages)[number];

export const statuses = ['accepted', 'discarded', 'failed', 'expired', 'superseded'] as const;
export type Status = (typeof statuses)[number];

export interface Heading {
  version: number;
  id: string;
  run: string;
  input: string;
  tags: Tags;
  receivedAt: string;
  finishedAt: string;
  /** The rest of the frame, from which a lost record is rebuilt. Results of 0.1.0 lack it. */
  capture?: Omit<Frame, 'id' | 'input' | 'tags' | 'receivedAt'>;
}

export interface Result extends Heading, Findings, Pick<Recipe, 'parameters' | 'methodRevision'> {
  /** The model that judged it, such as `lemons.json@3fa9c2d1`. Results of 0.2.0 lack it. */
  model?: string;
  /** `judge` is there only with a model. */
  timingsMs: Record<Exclude<Stage, 'judge'>, number> & { judge?: number };
}

export interface Failure extends Heading {
  status: Exclude<Status, Result['status']>;
  error: { code: string; message: string };
}

export const summarised = [
  'id',
  'status',
  'finishedAt',
  ...measures,
  'labels',
  'verdict',
  'score',
  'classShares',
  'camera',
  'model',
] as const;

/** An object's sizes, which mean something only where the frame's edge does not cut it. */
export const objectSizes = ['area', 'length', 'width', 'areaMm2', 'lengthMm', 'widthMm'] as const;
export const defectMeasures = ['defectCount', 'defectArea', 'defectAreaMm2'] as const;
export type ObjectSums = Partial<Record<(typeof objectSizes | typeof defectMeasures)[number], number>>;

/** What messages, tracking and the objects' rows need of a result beyond its summary. */
export interface Details extends Pick<Findings, 'wavelengths' | 'sourceBands'> {
  objects?: InspectedObject[];
  /** The largest few. */
  salientRegions: Pick<Region, 'label' | 'area' | 'box' | 'centroid' | 'contrast'>[];
}

/** What the record keeps of a result. Totals are made of it alone, so they outlive the frame's own files. */
export interface ResultSummary extends Pick<Result, (typeof summarised)[number]> {
  /** Tells which frames have the same `wavelengths`, or else `sourceBands`. */
  bandsHash?: string;
  /** With a verdict: how many objects there are, how many of them are rejected, and how many have each grade. */
  objectCount?: number;
  rejectCount?: number;
  gradeCounts?: Record<string, number>;
  /** How many are `partial`, if any. They are in no other count or sum. */
  partialCount?: number;
  /** How many objects the frame's edge does not cut. */
  wholeCount?: number;
  /** The sizes of the whole objects and the defects of all, each summed. */
  objectSums?: ObjectSums;
  /** `--keep rejects` wrote no file of it and removes its posted picture, so that this summary is all there is. */
  isFileless?: boolean;
  /** They come with a fresh outcome, and the record keeps those of a fileless frame. `readDetails` finds the others'. */
  details?: Details;
}
/** The figures of a segmentation that a message holds. */
export const toldMeasures = ['S', 'peakS', 'regionCount', 'salientCount', 'salientArea'] as const;

/** What a waiting client is told of a result that is not stored yet. Before the frame is segmented, it has no `status`. */
export type EarlyResult = Judgement &
  Partial<
    Pick<ResultSummary, 'status' | 'model' | 'isFileless' | (typeof toldMeasures)[number]> &
      Pick<Details, 'salientRegions'>
  >;

export type FailureSummary = Pick<Failure, 'id' | 'status' | 'finishedAt' | 'error'>;
/** How a frame ended. */
export type Outcome = ResultSummary | FailureSummary;

export const hasResult = (outcome?: Outcome): outcome is ResultSummary =>
  outcome?.status === 'accepted' || outcome?.status === 'discarded';

export const isFileless = (outcome?: Outcome) => hasResult(outcome) && outcome.isFileless === true;

/** An outcome as the record keeps it. */
export const recordedPartOf = (outcome: Outcome): Outcome =>
  hasResult(outcome) && !outcome.isFileless ? { ...outcome, details: undefined } : outcome;

export const resultOf = (outcome?: Outcome) => (hasResult(outcome) ? outcome : undefined);
export const errorOf = (outcome?: Outcome) => (hasResult(outcome) ? undefined : outcome?.error);
