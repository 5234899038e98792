// `run --dry-run`: counts the frames and tries a few, and writes nothing to the store.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { storeAttachments } from '../producer/attachments.ts';
import { Lister } from '../producer/list-frames.ts';
import { findRun, type Listing, requireRecipe } from '../runs/run-file.ts';
import { RunIndex } from '../runs/run-index.ts';
import { storedOutcomes } from '../runs/stored-outcomes.ts';
import { messageOf } from '../shared/errors.ts';
import type { Frame } from '../shared/frame.ts';
import { FolderStore } from '../shared/stores/folder.ts';
import type { Store } from '../shared/stores/store.ts';
import { Pool, type PoolOptions } from '../worker/pool.ts';
import type { Plan } from './recipe.ts';
import { passedOverLines } from './summary.ts';
import { Tally } from './tally.ts';
import { byteSize, counted, grouped, printable, timeSpan } from '../shared/words.ts';

interface DryRun extends Plan {
  settings: PoolOptions & { json: boolean };
  store: Store;
  inputs: Listing;
  excluded: Set<string>;
}

const sampleSize = 8;
const samplingBudgetMs = 10_000;
// A result's heading and its lines in the record.
const bookkeepingBytes = 1500;

async function findToDo({ store, name, recipe, inputs, excluded }: DryRun, tally: Tally): Promise<Frame[]> {
  const run = await findRun(store, name);
  if (run) requireRecipe(run, recipe);
  const index = run && (await RunIndex.read(run));
  const outcomeOf = run && storedOutcomes(run);
  const seen = new Set<string>();
  const toDo: Frame[] = [];
  for await (const frames of new Lister(inputs, { excluded, onPassedOver: tally.onPassedOver }).frames()) {
    const fresh = frames.filter(({ id }) => !seen.has(id) && seen.add(id));
    const entries = fresh.map(({ id }) => index?.entries.get(id));
    const outcomes = await Promise.all(entries.map(async (entry) => entry && outcomeOf?.(entry)));
    tally.onListed(fresh.length);
    toDo.push(...fresh.filter((_, position) => !outcomes[position]));
  }
  return toDo;
}

/** Segments frames from all along the listing, with every process busy, as they will be in the run. */
async function trySome({ name, recipe, attachments }: Plan, frames: Frame[], pool: Pool) {
  const size = Math.min(sampleSize, frames.length);
  const chosen = Array.from({ length: size }, (_, step) => frames[Math.floor(((step + 0.5) * frames.length) / size)]);
  const scratch = new FolderStore(await mkdtemp(join(tmpdir(), 'segline-')));
  const costs: { ms: number; bytes: number }[] = [];
  const problems: string[] = [];

  async function cost(frame: Frame) {
    const segmented = await pool.run('segmentFrame', { store: scratch.address, run: name, recipe, frame });
    const sizes = [...segmented.files.map((file) => file.bytes.length), segmented.detailsJson.length, bookkeepingBytes];
    return { ms: sum(Object.values(segmented.timingsMs)), bytes: sum(sizes) };
  }
  async function tryInTurn(): Promise<void> {
    const giveUpAt = performance.now() + samplingBudgetMs;
    for (let frame = chosen.shift(); frame; frame = performance.now() < giveUpAt ? chosen.shift() : undefined) {
      try {
        const first = await cost(frame);
        // A new process is slower than it will be for the rest of the night, which shows in a quick frame.
        costs.push(first.ms < 1000 ? await cost(frame) : first);
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
  }

  try {
    await storeAttachments(scratch, name, attachments);
    await Promise.all(Array.from({ length: Math.min(pool.size, size) }, tryInTurn));
    return { costs, problems };
  } finally {
    pool.close();
    await rm(scratch.address, { recursive: true });
  }
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export async function dryRun(request: DryRun): Promise<void> {
  const { settings, name } = request;
  const tally = new Tally();
  const toDo = await findToDo(request, tally);
  const pool = new Pool(settings);
  const { costs, problems } = await trySome(request, toDo, pool);

  const { listed } = tally.counts;
  const scale = costs.length > 0 ? toDo.length / costs.length : 0;
  const coreSeconds = (sum(costs.map(({ ms }) => ms)) / 1000) * scale;
  const seconds = coreSeconds / Math.max(1, Math.min(pool.size, toDo.length));
  const bytes = Math.round(sum(costs.map((each) => each.bytes)) * scale);
  const counts = { run: name, listed, done: listed - toDo.length, pending: toDo.length, sampled: costs.length };
  if (settings.json)
    return console.log(JSON.stringify({ ...counts, ...(scale > 0 && { seconds, coreSeconds, bytes }) }));

  const lines = [
    `Run ${name}: ${counted(listed, 'frame')}, ${grouped(counts.done)} done, ${grouped(toDo.length)} to do`,
    ...passedOverLines(tally),
    ...problems.map((problem) => `A frame that was tried failed: ${printable(problem)}`),
    scale > 0 && `Estimate, from ${counted(costs.length, 'frame')}:`,
    scale > 0 && `  time     ${timeSpan(seconds)} here, ${pool.size} at once (${timeSpan(coreSeconds)} of one core)`,
    scale > 0 && `  storage  ${byteSize(bytes)}`,
    'Nothing was written.',
  ];
  console.log(lines.filter(Boolean).join('\n'));
}
