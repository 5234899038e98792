// run.json: what a run is, and whether it may go on.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { differences, type Recipe } from '../../pipeline/recipe.ts';
import { codeOf, messageOf, UsageError } from '../../shared/contracts/errors.ts';
import { runFileKey, type Tags } from '../../shared/contracts/frame.ts';
import { quoted } from '../../shared/service/words.ts';
import { plainName } from '../../shared/settings/settings.ts';
import { isS3, parentOf } from '../../shared/storage/address.ts';
import { fileSource } from '../../shared/storage/sources/files.ts';
import { getJson, jsonType, type Store } from '../../shared/storage/stores/store.ts';

const runVersion = 1;
const stateCheckMs = 500;

/** The inputs of one `segline run`, from which its frames can be listed again. */
export interface Listing {
  /** Addresses and globs, as they were typed. */
  paths: string[];
  /** The address of a list file, or `-` for standard input. */
  list?: string;
  stack: boolean;
  /** Where relative paths start. */
  workingFolder: string;
  /** Given to every frame of `paths`. */
  tags?: Tags;
}

/** What the commands that added to a run were given. */
interface Origins {
  /** By a hash of each. */
  inputs: Record<string, Listing>;
  /** The folders that feeds have followed. */
  feeds: string[];
  /** Where the recipe's images were read from. They are no frames, though they may lie among them. */
  attached: string[];
}

interface RunFile extends Origins {
  version: number;
  name: string;
  createdAt: string;
  recipe: Recipe;
  state: 'active' | 'paused' | 'cancelled';
}

/** A run in its store. */
export interface Run extends RunFile {
  store: Store;
}

export const isOnlyFed = (run: Run) => Object.keys(run.inputs).length === 0;

export async function findRun(store: Store, name: string): Promise<Run | undefined> {
  const file = await getJson<RunFile>(store, runFileKey(name)).catch((error: unknown) => {
    // The top of a disk has closed folders of its own, such as `lost+found`.
    const isClosed = codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM';
    if (!isClosed || plainName().safeParse(name).success) throw error;
    return undefined;
  });
  if (file && file.version !== runVersion) {
    const found = `${store.addressOf(runFileKey(name))} is of version ${file.version}`;
    throw new RangeError(`${found}, and this segline reads version ${runVersion}.`);
  }
  // The folder gives the name, so that a run can be renamed.
  return file && { ...file, name, store: store.forRun(name) };
}

/** Whether a folder of this machine is a run's, in whatever store. */
export const isRunFolder = (folder: string) =>
  readFile(join(folder, 'run.json'), 'utf8').then(
    (text) => /"recipe": \{\s*"methodRevision"/.test(text),
    () => false,
  );

/** Resolves with the run's state once that is no longer `active`, and with nothing after `signal`. */
export async function untilPausedOrCancelled({ store, name }: Run, signal: AbortSignal) {
  while (await sleep(stateCheckMs, true, { signal }).catch(() => false)) {
    // An outage shows where it holds up frames.
    const run = await findRun(store, name).catch(() => undefined);
    if (run && run.state !== 'active') return run.state;
  }
}

/** Oldest first. */
export async function listRuns(store: Store): Promise<Run[]> {
  const runs = await Promise.all((await store.folders('')).map((name) => findRun(store, name)));
  return runs.filter((run) => run !== undefined).sort((a, b) => (a.createdAt < b.createdAt ? -1 : 1));
}

/** For a store with no runs: what is wrong, unless it may simply be waiting for its first. */
export async function absenceOf(store: Store): Promise<string | undefined> {
  const { address } = store;
  // It is the address that a run's summary gives for its results.
  if (await store.get('run.json')) return `${address} is one run. Give its store: --out ${quoted(parentOf(address))}`;
  if (isS3(address) || (await fileSource.kindOf(address)) !== 'missing') return undefined;
  return `${address} does not exist. Is --out right, and its disk or share mounted?`;
}

export async function requireRun(store: Store, name: string): Promise<Run> {
  const run = await findRun(store, name);
  if (run) return run;
  const names = (await listRuns(store)).map((other) => other.name);
  const others = `Its runs: ${names.join(', ') || 'none'}.`;
  const absence = names.length === 0 ? await absenceOf(store) : undefined;
  throw new Error(absence ?? `${store.address} holds no run named ${name}. ${others}`);
}

export function requireRecipe(run: Run, recipe: Recipe): void {
  const changes = differences(run.recipe, recipe);
  if (changes.length === 0) return;
  const advice = 'Give another --run, or leave it out for a name that follows from the recipe.';
  throw new UsageError(`The run ${run.name} has another recipe: its ${changes.join('; its ')}. ${advice}`);
}

const toText = (run: Run) => `${JSON.stringify({ ...run, store: undefined }, null, 2)}\n`;

export const saveRun = (run: Run) => run.store.put(runFileKey(run.name), toText(run), jsonType);

const noOrigins: Origins = { inputs: {}, feeds: [], attached: [] };

const joined = (earlier: Origins, { inputs, feeds = [], attached = [] }: Partial<Origins>): Origins => ({
  inputs: { ...earlier.inputs, ...inputs },
  feeds: [...new Set([...earlier.feeds, ...feeds])],
  attached: [...new Set([...earlier.attached, ...attached])],
});

/** Makes the run, or takes up the one of that name. It always writes, so a store that cannot be written shows here. */
export async function openRun(
  store: Store,
  name: string,
  recipe: Recipe,
  origins: Partial<Origins> = {},
): Promise<Run> {
  const createdAt = new Date().toISOString();
  const fresh: Run = {
    version: runVersion,
    name,
    createdAt,
    recipe,
    ...joined(noOrigins, origins),
    state: 'active',
    store: store.forRun(name),
  };
  try {
    let earlier = await findRun(store, name);
    if (!earlier && (await store.create(runFileKey(name), toText(fresh), jsonType))) return fresh;
    earlier ??= await requireRun(store, name);
    requireRecipe(earlier, recipe);
    // What was cancelled stays given up, unless it is asked for again.
    const kept = earlier.state === 'cancelled' ? { ...earlier, inputs: {}, feeds: [] } : earlier;
    const run: Run = { ...earlier, ...joined(kept, origins), state: 'active' };
    await saveRun(run);
    await store.sweep(name);
    return run;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new Error(`The store ${store.address} cannot be written: ${messageOf(error)}`);
  }
}
