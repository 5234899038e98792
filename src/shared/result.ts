// How a frame ends: its files' formats, which docs/results.md describes, and their summary. The page's script uses it too.
import type { Segmentation } from '../segmentation/types.ts';
import type { Tags } from './frame.ts';
import type { Recipe } from './recipe.ts';

export const resultFile = 'result.json';
export const failureFile = 'failure.json';

export const stages = ['read', 'decode', 'initialise', 'merge', 'select', 'finish', 'encode', 'publish'] as const;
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
}

/** The part of a result that the image and the recipe decide. */
export interface Findings extends Omit<Segmentation, 'labels' | 'timingsMs'> {
  bands: number;
  /** In nanometres, one a band. */
  wavelengths?: number[];
  /** Each band's number in the input, from 1, where they are not simply all. */
  sourceBands?: number[];
  /** The part of the input that was segmented. The label map and the regions' places are within it. */
  crop?: Recipe['crop'];
  /** Those that were applied: a capture's own by address, and those of `--white` and `--dark` by name. */
  references?: { white?: string; dark?: string };
  /** The name of the label map's file. */
  labels: string;
}

export interface Result extends Heading, Findings, Pick<Recipe, 'parameters' | 'methodRevision'> {
  timingsMs: Record<Stage, number>;
}

export interface Failure extends Heading {
  status: Exclude<Status, Result['status']>;
  error: { code: string; message: string };
}

/** The numbers of a result that its summary keeps. */
export const measures = [
  'width',
  'height',
  'bands',
  'fullScale',
  'regionCount',
  'S',
  'Si',
  'Se',
  'peakS',
  'borsotti',
  'salientCount',
  'salientArea',
] as const;
export const summarised = ['id', 'status', 'finishedAt', ...measures, 'labels'] as const;

export interface ResultSummary extends Pick<Result, (typeof summarised)[number]> {
  /** Tells which frames have the same `wavelengths`, or else `sourceBands`. */
  bandsHash?: string;
}
export type FailureSummary = Pick<Failure, 'id' | 'status' | 'finishedAt' | 'error'> & {
  /** Of an early job. It is not in the store: the feed submits the frame again once its files have settled. */
  isTentative?: boolean;
};
/** How a frame ended. */
export type Outcome = ResultSummary | FailureSummary;

export const hasResult = (outcome?: Outcome): outcome is ResultSummary =>
  outcome?.status === 'accepted' || outcome?.status === 'discarded';

export const resultOf = (outcome?: Outcome) => (hasResult(outcome) ? outcome : undefined);
export const errorOf = (outcome?: Outcome) => (hasResult(outcome) ? undefined : outcome?.error);
