// The files that end a frame, and their summary. docs/results.md describes each field.
import type { Segmentation } from '../segmentation/types.ts';
import { type Frame, frameKey, hashOf, type Tags } from './frame.ts';
import type { Recipe } from './recipe.ts';
import { getJson, jsonType, type Store } from './stores/store.ts';

const resultVersion = 1;
export const resultFile = 'result.json';
export const failureFile = 'failure.json';

export const stages = ['read', 'decode', 'initialise', 'merge', 'select', 'finish', 'encode', 'publish'] as const;
export type Stage = (typeof stages)[number];

export const statuses = ['accepted', 'discarded', 'failed', 'expired', 'superseded'] as const;
export type Status = (typeof statuses)[number];

interface Heading {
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
const summarised = ['id', 'status', 'finishedAt', ...measures, 'labels'] as const;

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

export function summariseResult(result: ResultSummary & Pick<Result, 'wavelengths' | 'sourceBands'>): ResultSummary {
  const summary = Object.fromEntries(summarised.map((field) => [field, result[field]])) as unknown as ResultSummary;
  const bands = result.wavelengths ?? result.sourceBands;
  return bands ? { ...summary, bandsHash: hashOf(bands, 12) } : summary;
}

const summariseFailure = ({ id, status, finishedAt, error }: Failure) => ({ id, status, finishedAt, error });

export function headingOf(run: string, { id, input, tags, receivedAt }: Frame): Heading {
  return { version: resultVersion, id, run, input, tags, receivedAt, finishedAt: new Date().toISOString() };
}

type FramePlace = Pick<Frame, 'id' | 'name'>;

export const readResult = (store: Store, run: string, frame: FramePlace) =>
  getJson<Result>(store, frameKey(run, frame, resultFile));

/** From the frame's own files, among which a result outranks a failure. */
export async function readOutcome(store: Store, run: string, frame: FramePlace): Promise<Outcome | undefined> {
  const result = await readResult(store, run, frame);
  if (result) return summariseResult(result);
  const failure = await getJson<Failure>(store, frameKey(run, frame, failureFile));
  return failure && summariseFailure(failure);
}

/** Records why a frame has no result. Gives the frame's outcome, which is its result if it has one after all. */
export async function publishFailure(
  anyStore: Store,
  run: string,
  frame: Frame,
  error: Failure['error'],
): Promise<Outcome> {
  const store = anyStore.forRun(run);
  const result = await readResult(store, run, frame);
  if (result) return summariseResult(result);
  const { code, message } = error;
  const status = code === 'expired' || code === 'superseded' ? code : 'failed';
  const failure: Failure = { ...headingOf(run, frame), status, error: { code, message } };
  await store.put(frameKey(run, frame, failureFile), `${JSON.stringify(failure)}\n`, jsonType);
  return summariseFailure(failure);
}
