// How a frame ends: its files' formats, which docs/results.md describes, and their summary. The page's script uses it too.
import { type Findings, measures } from '../../pipeline/findings.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import type { Tags } from './frame.ts';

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
}

export interface Result extends Heading, Findings, Pick<Recipe, 'parameters' | 'methodRevision'> {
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
] as const;

export interface ResultSummary extends Pick<Result, (typeof summarised)[number]> {
  /** Tells which frames have the same `wavelengths`, or else `sourceBands`. */
  bandsHash?: string;
  /** With a verdict: how many objects there are, how many of them are rejected, and how many have each grade. */
  objectCount?: number;
  rejectCount?: number;
  gradeCounts?: Record<string, number>;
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
