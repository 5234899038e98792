// The one function that takes a frame to its outcome, whoever produced it and however it was dispatched.
import { posix } from 'node:path';
import { methodRevision } from '../segmentation/parameters.ts';
import type { Posting } from '../shared/contracts/dispatcher.ts';
import { codeOf, FrameError, messageOf, outageCode } from '../shared/contracts/errors.ts';
import { type Frame, frameKey } from '../shared/contracts/frame.ts';
import type { Job } from '../shared/contracts/job.ts';
import { type EarlyResult, type Outcome, type Result, resultFile } from '../shared/contracts/result.ts';
import { headingOf, publishFailure, readResult, summariseResult } from '../shared/contracts/result-files.ts';
import { modelNameOf } from '../shared/contracts/switches.ts';
import type { FrameObserver, Work } from '../shared/service/metrics.ts';
import type { Outages } from '../shared/service/outage.ts';
import { isS3 } from '../shared/storage/address.ts';
import { outageBehind, rootOf } from '../shared/storage/inputs-away.ts';
import { sourceOf } from '../shared/storage/sources/open.ts';
import { openStore } from '../shared/storage/stores/open.ts';
import { jsonType, type Store } from '../shared/storage/stores/store.ts';
import type { SegmentedFrame } from './pool/frame-tasks.ts';
import type { Pool } from './pool/pool.ts';

export interface FrameContext {
  pool: Pool;
  outages: Outages;
  observe?: FrameObserver;
}

export interface FrameHooks extends Posting {
  /** Its producer has just found that it has no result. */
  isNew?: boolean;
  /** Called when a process is free for the frame. It may throw `Withdrawn`. */
  onTurn?(): void;
  /** Called when the frame has no more need of a process, and only its publishing is left. */
  onSegmented?(): void;
  /** Called each time that the store or the inputs' folder fails, before the frame waits. It may throw `Withdrawn`. */
  onStoreFault?(error: unknown): void;
}

/** Leaves the frame with no outcome, for a later producer or another worker to take up. */
export class Withdrawn extends FrameError {
  constructor(message = 'The frame was withdrawn.') {
    super('withdrawn', message);
  }
}

const askAfterMs = 2000;

/** A read that hangs in a pool process looks like a slow frame, so the inputs' server is asked from here as well. */
function askServerIfSlow(frame: Frame, outages: Outages): NodeJS.Timeout | undefined {
  if (!isS3(frame.input) || frame.posted) return undefined;
  const ask = async () => (await sourceOf(frame.input)).kindOf(frame.input);
  return setTimeout(() => void outages.waitOut(rootOf(frame), ask).catch(() => {}), askAfterMs);
}

async function segmentInPool(job: Job, { pool, outages }: FrameContext, hooks: FrameHooks) {
  const { frame, deadline } = job;
  let slowness: NodeJS.Timeout | undefined;
  const onTurn = () => {
    hooks.onTurn?.();
    slowness ??= askServerIfSlow(frame, outages);
    if (deadline === undefined || Date.now() <= deadline) return;
    throw new FrameError('expired', `${frame.input} had not begun by its deadline.`);
  };
  const onNews = (early: unknown) => hooks.onVerdict?.({ ...(early as EarlyResult), model: modelNameOf(job.recipe) });
  const order = { ...job, bytes: hooks.picture?.bytes };
  const segment = () =>
    pool.run('segmentFrame', order, { urgent: job.kind === 'live', onTurn, onNews }).catch(async (error: unknown) => {
      const outage = frame.posted ? undefined : await outageBehind(error, frame);
      if (outage) hooks.onStoreFault?.(outage);
      throw outage ?? error;
    });
  try {
    if (frame.fault) return new FrameError(frame.fault.code, frame.fault.message);
    return await outages.waitOut(frame.posted ? job.store : rootOf(frame), segment, { isLong: true });
  } catch (error) {
    // An outage gets here only when the command is stopping, and is no fault of the frame.
    if (error instanceof Withdrawn || codeOf(error) === outageCode) throw error;
    const message = messageOf(error);
    const namesInput = frame.files.some(({ address }) => message.includes(address));
    return new FrameError(codeOf(error) ?? 'unsegmentable', namesInput ? message : `${frame.input}: ${message}`);
  } finally {
    clearTimeout(slowness);
    hooks.onSegmented?.();
  }
}

function resultOf({ run, frame, recipe }: Job, segmented: SegmentedFrame, publishMs: number) {
  const timings = Object.entries({ ...segmented.timingsMs, publish: publishMs });
  return {
    ...headingOf(run, frame),
    ...segmented.findings,
    model: modelNameOf(recipe),
    parameters: recipe.parameters,
    methodRevision,
    timingsMs: Object.fromEntries(timings.map(([stage, ms]) => [stage, Number(ms.toFixed(3))])) as Work['timingsMs'],
  };
}

/** The pictures go first and `result.json` last. Gives nothing where another process got there before. */
async function publishResult(store: Store, job: Job, segmented: SegmentedFrame) {
  const started = performance.now();
  let result: Omit<Result, 'regions' | 'curve'> | undefined;
  const isFirst = await store.createLast(
    posix.dirname(frameKey(job.run, job.frame, resultFile)),
    segmented.files,
    () => {
      result = resultOf(job, segmented, performance.now() - started);
      const bytes = `${JSON.stringify(result).slice(0, -1)},${segmented.detailsJson.slice(1)}\n`;
      return { name: resultFile, bytes, contentType: jsonType };
    },
  );
  // The file cannot hold the time of its own writing, but the metrics can.
  if (result) result.timingsMs.publish = performance.now() - started;
  return isFirst ? result : undefined;
}

/** Safe to repeat, and to run twice at once. Rejects only where no outcome can be stored. */
export async function processFrame(job: Job, context: FrameContext, hooks: FrameHooks = {}): Promise<Outcome> {
  const { run, frame } = job;
  const store = (await openStore(job.store)).forRun(run);
  const reportFault = (error: unknown) => {
    hooks.onStoreFault?.(error);
    throw error;
  };
  const patiently = <Value>(step: () => Promise<Value>) =>
    context.outages.waitOut(store.address, () => step().catch(reportFault));
  const storedResult = () => readResult(store, run, frame);

  const earlier = hooks.isNew ? undefined : await patiently(storedResult);
  if (earlier) return summariseResult(earlier);

  const segmented = await segmentInPool(job, context, hooks);
  await hooks.picture?.stored;
  const again = () => processFrame(job, context, { ...hooks, picture: undefined, isNew: false });
  if (segmented instanceof FrameError) {
    // The input may lie on the same share, so a failure while the store is away says nothing of the frame.
    const isStoreAway = await storedResult().then(
      () => false,
      () => true,
    );
    if (isStoreAway) return again();
    const outcome = await patiently(() => publishFailure(store, run, frame, segmented));
    context.observe?.(job, outcome);
    return outcome;
  }

  const isFileless = segmented.files.length === 0;
  const result = isFileless ? resultOf(job, segmented, 0) : await patiently(() => publishResult(store, job, segmented));
  if (!result) return again();
  const { objects, wavelengths, sourceBands } = result;
  const details = {
    objects,
    salientRegions: segmented.salientRegions,
    ...(isFileless && { wavelengths, sourceBands }),
  };
  const outcome = { ...summariseResult(result), ...(isFileless && { isFileless }), details };
  context.observe?.(job, outcome, result);
  return outcome;
}
