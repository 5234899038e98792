// What `run --dry-run` finds out: which frames are still to do, and what a few of them cost. It writes nothing.
import pMap from 'p-map';
import type { AnalysedFrame } from '../../pipeline/analyse.ts';
import { findRun, requireRecipe } from '../../runs/record/run-file.ts';
import { RunIndex } from '../../runs/record/run-index.ts';
import { storedOutcomes } from '../../runs/record/stored-outcomes.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import type { Plan } from '../plan.ts';
import type { Lister } from './list-frames.ts';

const sampleSize = 8;
const samplingBudgetMs = 10_000;
// A result's heading and its lines in the record.
const bookkeepingBytes = 1500;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export async function findToDo(store: Store, { name, recipe }: Plan, lister: Lister) {
  const run = await findRun(store, name);
  if (run) requireRecipe(run, recipe);
  const index = run && (await RunIndex.read(run));
  const outcomeOf = run && storedOutcomes(run);
  const seen = new Set<string>();
  const toDo: Frame[] = [];
  for await (const frames of lister.frames()) {
    const fresh = frames.filter(({ id }) => !seen.has(id) && seen.add(id));
    const entries = fresh.map(({ id }) => index?.entries.get(id) ?? index?.older.get(id));
    const outcomes = await Promise.all(entries.map(async (entry) => entry && outcomeOf?.(entry)));
    toDo.push(...fresh.filter((_, position) => !outcomes[position]));
  }
  return { listed: seen.size, toDo };
}

/** Tries frames from all along the listing, with every process busy, as they will be in the run. */
export async function estimateCost(
  frames: Frame[],
  concurrency: number,
  analyse: (frame: Frame) => Promise<Pick<AnalysedFrame, 'files' | 'detailsJson' | 'timingsMs'>>,
) {
  const size = Math.min(sampleSize, frames.length);
  const chosen = Array.from(
    { length: size },
    (_, step) => frames[Math.floor(((step + 0.5) * frames.length) / size)] as Frame,
  );
  const costs: { ms: number; bytes: number }[] = [];
  const problems: string[] = [];
  const giveUpAt = performance.now() + samplingBudgetMs;

  async function costOf(frame: Frame) {
    const { files, detailsJson, timingsMs } = await analyse(frame);
    const sizes = [...files.map((file) => file.bytes.length), detailsJson.length, bookkeepingBytes];
    return { ms: sum(Object.values(timingsMs)), bytes: sum(sizes) };
  }
  async function tryFrame(frame: Frame): Promise<void> {
    if (performance.now() > giveUpAt) return;
    const first = await costOf(frame);
    // A new process is slower than it will be for the rest of the night, which shows in a quick frame.
    costs.push(first.ms < 1000 ? await costOf(frame) : first);
  }
  await pMap(chosen, (frame) => tryFrame(frame).catch((error: unknown) => problems.push(messageOf(error))), {
    concurrency,
  });

  const scale = frames.length / costs.length;
  const coreSeconds = (sum(costs.map(({ ms }) => ms)) / 1000) * scale;
  const seconds = coreSeconds / Math.min(concurrency, frames.length);
  const bytes = Math.round(sum(costs.map((each) => each.bytes)) * scale);
  return { sampled: costs.length, problems, estimate: costs.length > 0 ? { seconds, coreSeconds, bytes } : undefined };
}
