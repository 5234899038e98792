// Which run a feed's command goes on with, and whether the command switches it.
import { realpath } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join, relative } from 'node:path';
import { differences, type Recipe } from '../pipeline/recipe.ts';
import { type FedRun, refuseSecondFeed, runsOfLine, type Start } from '../producer/feed/starts.ts';
import { type Plan, storeAttachments } from '../producer/plan.ts';
import { describeJudging, isSwitchable, makeSwitch } from '../producer/switch.ts';
import { findRun, openRun, type Run, requireRecipe } from '../runs/record/run-file.ts';
import { messageOf, statusOf, UsageError } from '../shared/contracts/errors.ts';
import { hashOf, isPostsOnly } from '../shared/contracts/frame.ts';
import { readSwitches, recipeFor } from '../shared/contracts/switches.ts';
import type { Log } from '../shared/service/log.ts';
import type { Outages } from '../shared/service/outage.ts';
import { isS3 } from '../shared/storage/address.ts';
import { rememberStore, requireMounted } from '../shared/storage/stores/known.ts';
import { openStore } from '../shared/storage/stores/open.ts';
import type { Store } from '../shared/storage/stores/store.ts';
import { requireFittingModel } from './model-trial.ts';
import { untilResumed } from './stay-paused.ts';

interface FeedCommand {
  folder: string;
  settings: { out: string; line: string; run?: string; stayPaused: boolean };
  plan: Plan;
  outages: Outages;
  log: Log;
  signal: AbortSignal;
}

/** A store or a mask may lie in the folder by way of a link, so each is also given as the folder spells it. */
export async function withTwinsIn(folder: string, addresses: string[]): Promise<string[]> {
  if (isPostsOnly(folder)) return addresses;
  const real = (address: string) => realpath(address).catch(() => address);
  const asInFolder = async (address: string) => join(folder, relative(await real(folder), await real(address)));
  return [...addresses, ...(await Promise.all(addresses.filter((address) => !isS3(address)).map(asInFolder)))];
}

/** With no `--run`: the line's latest unnamed run that can be switched to this recipe, or else a new one. */
function defaultRunName(lineRuns: FedRun[], line: string, { name, recipe }: Plan): string {
  const start = line.slice(0, 90);
  const isUnnamed = (run: Run) =>
    [start, run.recipe.parameters.method].includes(/^(.+)-[0-9a-f]{8}$/.exec(run.name)?.[1] ?? '');
  const earlier = lineRuns.find(({ run }) => isUnnamed(run) && isSwitchable(run.recipe, recipe));
  return earlier?.run.name ?? `${start}-${hashOf([line, name], 8)}`;
}

/** After a power cut the feed may be up before its share or its S3 server, which it waits for. A refusal ends it. */
async function awaitStore({ settings, plan, outages }: FeedCommand): Promise<Store> {
  const store = await openStore(settings.out);
  const answers = () =>
    findRun(store, plan.name).catch((error: unknown) => {
      if ((statusOf(error) ?? 500) >= 500) throw error;
    });
  await outages.waitOut(store.address, isS3(store.address) ? answers : () => requireMounted(store));
  return store;
}

/**
 * Switches where a feed's command asks for something else than it did before.
 * Where it asks for the same, a restart must not undo a `segline switch`.
 */
export async function switchAsAsked(run: Run, before: Recipe, plan: Plan, log: Log): Promise<void> {
  if (!isSwitchable(run.recipe, plan.recipe)) requireRecipe(run, plan.recipe);
  const switches = await readSwitches(run);
  const current = recipeFor(run, switches);
  if (differences(current, plan.recipe).length === 0) return;
  if (differences(before, plan.recipe).length === 0) {
    return log.warn({}, `The run was switched to ${describeJudging(current)}, which stays in force`);
  }
  const modelOf = ({ attachments }: Recipe) => attachments.model?.[0]?.sha256;
  if (modelOf(current) !== modelOf(plan.recipe)) await requireFittingModel(run, plan);
  await storeAttachments(run.store, { ...plan, name: run.name });
  await makeSwitch(run, switches, { recipe: plan.recipe });
}

export const refusalOf = (error: unknown) => `The feed was not switched, and goes on as it was. ${messageOf(error)}`;

export async function openFeedRun(command: FeedCommand) {
  const { folder, settings, plan, log, signal } = command;
  const store = await awaitStore(command);
  // Opening the run reports a store that cannot be used.
  const hasRuns = (await store.folders('').catch(() => [])).length > 0;
  const lineRuns = hasRuns ? await runsOfLine(store, folder, settings.line, settings.run) : [];
  const [latest] = lineRuns;
  if (latest) await refuseSecondFeed(latest, folder);

  const name = settings.run ?? defaultRunName(lineRuns, settings.line, plan);
  const earlier = await findRun(store, name).catch(() => undefined);
  if (earlier && settings.stayPaused) await untilResumed(earlier, log, signal);
  // An archive's run has one model, so only a feed's is opened under another.
  const first = earlier?.feeds.length && isSwitchable(earlier.recipe, plan.recipe) ? earlier.recipe : plan.recipe;
  const run = await openRun(store, name, first, {
    feeds: [folder],
    attached: await withTwinsIn(folder, plan.attached),
  });
  await storeAttachments(store, { ...plan, name });
  await rememberStore(store).catch((error: unknown) =>
    log.warn({}, `A store that is not mounted will pass for a new one: ${messageOf(error)}`),
  );

  const before = lineRuns.find((fed) => fed.run.name === name)?.start?.asked ?? run.recipe;
  const refusal = await switchAsAsked(run, before, plan, log).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    return refusalOf(error);
  });
  const follows = latest ? [latest.run.name, ...(latest.start?.follows ?? [])].filter((other) => other !== name) : [];
  const asked = refusal ? before : plan.recipe;
  const start: Start = { startedAt: Date.now(), host: hostname(), pid: process.pid, asked, switch: 0, follows };
  return { run, start, lineRuns, refusal: refusal ?? undefined };
}
