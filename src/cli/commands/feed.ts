import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { differences } from '../../pipeline/recipe.ts';
import { notFramesOf } from '../../producer/archive/batches.ts';
import { Feed } from '../../producer/feed/feed.ts';
import { stateFile } from '../../producer/feed/files.ts';
import { mqttReceiver, webhookReceiver } from '../../producer/feed/receivers.ts';
import { type Plan, planRun, storeAttachments } from '../../producer/plan.ts';
import { reportStatus } from '../../runs/record/producer-status.ts';
import { findRun, listRuns, openRun, untilPausedOrCancelled } from '../../runs/record/run-file.ts';
import { statusOf, UsageError } from '../../shared/contracts/errors.ts';
import { hashOf } from '../../shared/contracts/frame.ts';
import { createLog, type Log } from '../../shared/service/log.ts';
import { Outages } from '../../shared/service/outage.ts';
import type { Settings } from '../../shared/settings/resolve-settings.ts';
import { isS3, toAddress } from '../../shared/storage/address.ts';
import { fileSource } from '../../shared/storage/sources/files.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import { defineCommand } from '../command.ts';
import { openDispatcher } from '../dispatch.ts';
import { keepHeapTight } from '../heap.ts';
import { stopSignal } from '../signals.ts';
import { untilResumed } from '../stay-paused.ts';
import { feedSettings } from './feed-settings.ts';

type FeedSettings = Settings<typeof feedSettings>;
type Surroundings = { outages: Outages; log: Log; signal: AbortSignal };

async function requireFolder(typed: string): Promise<string> {
  const folder = toAddress(typed);
  if (isS3(folder)) throw new UsageError('A feed follows a folder of this machine. For S3, use "segline run".');
  if ((await fileSource.kindOf(folder)) === 'folder') return folder;
  throw new UsageError(`${folder} is no folder. Make it, or mount the share, before the feed starts.`);
}

/** A store or a mask may lie in the folder by way of a link, so each is also given as the folder spells it. */
async function withTwinsIn(folder: string, addresses: string[]): Promise<string[]> {
  const real = (address: string) => realpath(address).catch(() => address);
  const asInFolder = async (address: string) => join(folder, relative(await real(folder), await real(address)));
  return [...addresses, ...(await Promise.all(addresses.filter((address) => !isS3(address)).map(asInFolder)))];
}

/** With no `--run`: the unnamed run that this line has had for this recipe, by whatever version, or else a new one. */
async function defaultRunName(store: Store, folder: string, line: string, { name, recipe }: Plan): Promise<string> {
  const start = line.slice(0, 90);
  for (const run of (await listRuns(store)).reverse()) {
    const stem = /^(.+)-[0-9a-f]{8}$/.exec(run.name)?.[1];
    if (stem !== start && stem !== recipe.parameters.method) continue;
    const state = await stateFile(run, folder).get();
    const isOurs = state ? state.line === line : run.feeds.includes(folder);
    if (isOurs && differences(run.recipe, recipe).length === 0) return run.name;
  }
  return `${start}-${hashOf([line, name], 8)}`;
}

/** After a power cut the feed may be up before its S3 server, which it waits for. A refusal ends it. */
async function openFeedRun(folder: string, settings: FeedSettings, plan: Plan, { outages, log, signal }: Surroundings) {
  const store = await openStore(settings.out);
  const answers = () =>
    findRun(store, plan.name).catch((error: unknown) => {
      if ((statusOf(error) ?? 500) >= 500) throw error;
    });
  if (isS3(store.address)) await outages.waitOut(store.address, answers);
  const name = settings.run ?? (await defaultRunName(store, folder, settings.line, plan));
  // Opening the run reports a store that cannot be used.
  const earlier = await findRun(store, name).catch(() => undefined);
  if (earlier && settings.stayPaused) await untilResumed(earlier, log, signal);
  const attached = await withTwinsIn(folder, plan.attached);
  const run = await openRun(store, name, plan.recipe, { feeds: [folder], attached });
  await storeAttachments(store, { ...plan, name });
  return { run, isFirstStart: !earlier?.feeds.includes(folder) };
}

async function openReceivers({ webhook, mqtt, mqttTopic, line }: FeedSettings) {
  return [
    ...(webhook ? [await webhookReceiver(webhook)] : []),
    ...(mqtt ? [await mqttReceiver(mqtt, mqttTopic ?? `segline/${line}/frames`)] : []),
  ];
}

export default defineCommand({
  arguments: { '<folder>': 'where the camera writes, with any subfolders' },
  settings: feedSettings,
  examples: [
    'segline feed /camera --out results',
    'segline feed /camera --out results --line oranges --deadline 5s --mqtt mqtt://broker',
    'segline feed /mnt/cubes --out s3://results --redis redis://queue:6379 --webhook http://sorter/frames',
  ],

  async action(settings, [typed = '']) {
    if (settings.stack && !settings.stackSize) {
      throw new UsageError('A feed must know when a stack is whole. Give its count of files, as in --stack-size 31.');
    }
    const folder = await requireFolder(typed);
    const [plan, log] = await Promise.all([planRun(settings), createLog(settings.logLevel)]);
    const [metrics, { requireTokenBeyondLoopback, startServer }, { createPage }, { feedRoutes }] = await Promise.all([
      import('../../shared/service/metrics.ts'),
      import('../../shared/service/server.ts'),
      import('../../monitor/server/page.ts'),
      import('../../producer/feed/routes.ts'),
    ]);
    requireTokenBeyondLoopback(settings);
    for (const warning of plan.warnings) log.warn({}, warning);
    keepHeapTight();
    const signal = stopSignal(() => log.info({}, 'Finishing the frames in hand'));
    const outages = new Outages(log, signal);
    const { run, isFirstStart } = await openFeedRun(folder, settings, plan, { outages, log, signal });

    const registry = metrics.createRegistry();
    const observe = metrics.createFrameMetrics(registry, settings.line);
    const dispatcher = openDispatcher(settings, { log, outages, observe });
    const opened = dispatcher.then(({ pool }) => pool && metrics.watchPool(registry, pool));
    // Its failure is thrown below.
    opened.catch(() => {});
    const feed = await Feed.start({
      ...settings,
      isFirstStart,
      folder,
      run,
      log,
      outages,
      dispatcher,
      receivers: await openReceivers(settings),
      excluded: new Set(await withTwinsIn(folder, [...notFramesOf(run)])),
      settleMs: settings.settle * 1000,
      patienceMs: Math.max(settings.patience, settings.settle) * 1000,
      pollMs: settings.poll * 1000,
      deadlineMs: settings.deadline && settings.deadline * 1000,
    });
    metrics.watchBacklog(registry, settings.line, () => feed.status().backlog);
    metrics
      .metricsIn(registry)
      .gauge('messages_owed', 'Messages not yet confirmed.', ['line', 'receiver'], function () {
        for (const { receiver, owed } of feed.outboxes)
          this.set({ line: settings.line, receiver: receiver.kind }, owed);
      });

    const status = reportStatus(run, () => ({ line: settings.line, problems: feed.problems(), feed: feed.status() }));
    const page = createPage({ store: run.store, feed: { run, report: status.current } });
    const problems = () => [...feed.problems(), ...feed.status().undelivered];
    const routes = feedRoutes(feed).route('/', page.routes);
    const { url } = await startServer({ ...settings, registry, problems, routes });
    log.info({ url, run: run.name }, `Following ${folder}. The page is at ${url}`);

    const stopped = untilPausedOrCancelled(run, signal).then((state) => {
      if (state) log.info({}, `The run was ${state}, so the feed stops`);
    });
    await Promise.race([stopped, Promise.all([opened, feed.catchUp(), stopped])]);
    await feed.stop();
    await status.stopWithReport();
    page.close();
    // All is written down, but a connection to Redis or a receiver may still be trying.
    process.exit(0);
  },
});
