// Reads and writes the files that end a frame.

import { getJson, jsonType, type Store } from '../storage/stores/store.ts';
import type { InspectedObject } from '../../grading/types.ts';
import { type Frame, frameKey, hashOf } from './frame.ts';
import {
  type Details,
  defectMeasures,
  type Failure,
  type ObjectSums,
  objectSizes,
  failureFile,
  type Heading,
  type Outcome,
  type Result,
  type ResultSummary,
  resultFile,
  summarised,
} from './result.ts';

const resultVersion = 1;
// Keeps a message short for a frame that is all specks.
const mostRegions = 20;

function sumsOf(objects: InspectedObject[], names: readonly (keyof ObjectSums)[]): ObjectSums {
  const sums: ObjectSums = {};
  for (const name of names) {
    const values = objects.flatMap((object) => object[name] ?? []);
    // The rounding drops the noise of adding decimals, which would fill the record.
    if (values.length > 0) sums[name] = Number(values.reduce((sum, value) => sum + value).toPrecision(12));
  }
  return sums;
}

function countObjects(seen: InspectedObject[]) {
  const objects = seen.filter(({ verdict }) => verdict !== 'partial');
  const grades = new Map<string, number>();
  for (const { grade } of objects) if (grade !== undefined) grades.set(grade, (grades.get(grade) ?? 0) + 1);
  const rejectCount = objects.filter(({ verdict }) => verdict === 'reject').length;
  const whole = objects.filter(({ touchesEdge }) => !touchesEdge);
  return {
    objectCount: objects.length,
    rejectCount,
    ...(objects.length < seen.length && { partialCount: seen.length - objects.length }),
    ...(grades.size > 0 && { gradeCounts: Object.fromEntries(grades) }),
    wholeCount: whole.length,
    objectSums: { ...sumsOf(whole, objectSizes), ...sumsOf(objects, defectMeasures) },
  };
}

export function summariseResult(result: Omit<Result, 'regions' | 'curve'>): ResultSummary {
  const given = summarised.filter((field) => result[field] !== undefined);
  const summary = Object.fromEntries(given.map((field) => [field, result[field]])) as unknown as ResultSummary;
  const bands = result.wavelengths ?? result.sourceBands;
  return {
    ...summary,
    ...(bands && { bandsHash: hashOf(bands, 12) }),
    ...(result.objects && countObjects(result.objects)),
  };
}

export function detailsOf({ objects, regions }: Pick<Result, 'objects' | 'regions'>): Details {
  const salientRegions = regions
    .filter((region) => region.salient)
    .sort((a, b) => b.area - a.area)
    .slice(0, mostRegions)
    .map(({ label, area, box, centroid, contrast }) => ({ label, area, box, centroid, contrast }));
  return { objects, salientRegions };
}

export const summariseFailure = ({ id, status, finishedAt, error }: Failure) => ({ id, status, finishedAt, error });

export function headingOf(run: string, { id, input, tags, receivedAt, ...capture }: Frame): Heading {
  return { version: resultVersion, id, run, input, tags, receivedAt, finishedAt: new Date().toISOString(), capture };
}

type FramePlace = Pick<Frame, 'id' | 'name'>;

export const readResult = (store: Store, run: string, frame: FramePlace) =>
  getJson<Result>(store, frameKey(run, frame, resultFile));

/** From the summary where that has them, and else from `result.json`. Nothing for a frame that was pruned. */
export async function readDetails(store: Store, run: string, frame: FramePlace, { details }: ResultSummary) {
  if (details) return details;
  const result = await readResult(store, run, frame);
  return result && detailsOf(result);
}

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
