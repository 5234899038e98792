// The frames to choose from: a folder's, or a run's with their verdicts.
import { realpath } from 'node:fs/promises';
import { referenceSettings, taughtSettings } from '../../pipeline/recipe.ts';
import { Lister } from '../../producer/archive/list-frames.ts';
import { findRun, type Run } from '../../runs/record/run-file.ts';
import { readRun } from '../../runs/record/run-index.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { type Frame, isStack } from '../../shared/contracts/frame.ts';
import { hasResult } from '../../shared/contracts/result.ts';
import { readSwitches, recipeFor } from '../../shared/contracts/switches.ts';
import { counted, grouped } from '../../shared/service/words.ts';
import { childOf, isS3, nameOf, parentOf, pathWithin, toAddress } from '../../shared/storage/address.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import type { Judged } from '../api.ts';
import type { PlanSettings } from '../tasks/order.ts';

export interface SourceFrame {
  frame: Frame;
  before?: Judged;
}

export interface Source {
  /** As the page shows it. */
  title?: string;
  /** In the order that they should be read. */
  frames: SourceFrame[];
  /** Where its pictures lie, and nothing may be written. */
  folders: string[];
  warnings: string[];
  stack: boolean;
  /** With the recipe that is in force. */
  run?: Run;
}

const mostFrames = 50_000;
/** A run goes on growing, so only so many of its latest rejects are taken, and as many of its other frames. */
const latestOfRun = 5000;

/** `advice` follows the refusal of a folder that does not exist. */
export async function folderSource(
  typed: string,
  stack: boolean,
  excluded: Set<string>,
  advice: string,
): Promise<Source> {
  const passedOver = new Map<string, number>();
  const onPassedOver = (kind: string) => passedOver.set(kind, (passedOver.get(kind) ?? 0) + 1);
  const lister = new Lister({ paths: [typed], stack, workingFolder: process.cwd() }, { excluded, onPassedOver });
  const obstacle = await lister.obstacle();
  if (obstacle) throw new UsageError(`${obstacle} ${advice}`);
  const frames: Frame[] = [];
  for await (const found of lister.frames()) {
    if (frames.push(...found) > mostFrames)
      throw new UsageError(`${typed} holds over ${grouped(mostFrames)} frames. Name one of its folders, or a glob.`);
  }
  if (frames.length === 0) throw new UsageError(`${toAddress(typed)} holds no pictures.`);
  return {
    title: toAddress(typed),
    // Ids are hashes, so the first pictures that are read come from all over the folder.
    frames: frames.sort((a, b) => (a.id < b.id ? -1 : 1)).map((frame) => ({ frame })),
    folders: [toAddress(typed), ...new Set(frames.map(({ input }) => parentOf(input)))],
    warnings: [...passedOver].map(([kind, count]) => `Passed over in the source: ${grouped(count)} ${kind}.`),
    stack,
  };
}

/** Nothing where the store has no run of that name. */
export async function runSource(out: string, name: string): Promise<Source | undefined> {
  const run = /^\w[\w.-]*$/.test(name) ? await findRun(await openStore(out), name) : undefined;
  if (!run) return undefined;
  if (run.recipe.strips)
    throw new UsageError(
      `${name} is a run of strips, and an example must show whole goods. Label a folder of such pictures.`,
    );
  const all = [...(await readRun(run)).entries.values()].flatMap(({ frame, outcome }) => {
    if (!hasResult(outcome)) return [];
    const { verdict, score, objectCount } = outcome;
    return { frame, before: verdict && { verdict, score, objectCount } };
  });
  const latest = (areRejects: boolean) =>
    all.filter(({ before }) => (before?.verdict === 'reject') === areRejects).slice(-latestOfRun);
  const falling = latest(false).sort((a, b) => (b.before?.score ?? 0) - (a.before?.score ?? 0));
  const frames = [...latest(true).reverse(), ...falling];
  const inputs = frames.filter(({ frame }) => !frame.posted).map(({ frame }) => frame);
  return {
    title: name,
    frames,
    folders: [run.store.addressOf(name), ...run.feeds, ...new Set(inputs.map(({ input }) => parentOf(input)))],
    warnings: frames.length < all.length ? [`Left out: ${counted(all.length - frames.length, 'older frame')}.`] : [],
    stack: inputs.some(isStack),
    run: { ...run, recipe: recipeFor(run, await readSwitches(run)) },
  };
}

/** The settings that prepare frames as the run does. Its folder stands for its own copy of a mask or a reference. */
export function settingsOfRun({ store, name, recipe }: Run): PlanSettings {
  const values: Record<string, unknown> = { ...recipe, ...recipe.parameters };
  const references = Object.keys(referenceSettings).filter((role) => role in recipe.attachments);
  return Object.fromEntries([
    ...Object.keys(taughtSettings).map((setting) => [setting, values[setting]]),
    ...references.map((role) => [role, store.addressOf(name)]),
  ]) as PlanSettings;
}

/** With links followed, as far as the path exists. */
async function realPathOf(address: string): Promise<string> {
  if (isS3(address) || parentOf(address) === address) return address;
  return realpath(address).catch(async () => childOf(await realPathOf(parentOf(address)), nameOf(address)));
}

/** `written` gives an address for each flag. */
export async function requireApart({ folders }: Source, written: Record<string, string>): Promise<void> {
  const holds = (outer: string, inner: string) => outer === inner || pathWithin(outer, inner) !== undefined;
  for (const [flag, address] of Object.entries(written)) {
    const real = await realPathOf(address);
    for (const folder of folders) {
      const source = await realPathOf(folder);
      if (holds(source, real) || holds(real, source))
        throw new UsageError(
          `${flag}: ${address} overlaps ${folder}, and the source is never changed. Name a place apart.`,
        );
    }
  }
}
