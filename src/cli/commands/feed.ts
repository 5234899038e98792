import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { notFramesOf } from '../../producer/archive/batches.ts';
import { Feed } from '../../producer/feed/feed.ts';
import { mqttReceiver, webhookReceiver } from '../../producer/feed/receivers.ts';
import { type Plan, planRun, storeAttachments } from '../../producer/plan.ts';
import { findRun, openRun, type Run, untilPausedOrCancelled } from '../../runs/record/run-file.ts';
import { statusOf, UsageError } from '../../shared/contracts/errors.ts';
import { createLog } from '../../shared/service/log.ts';
import { Outages } from '../../shared/service/outage.ts';
import type { Settings } from '../../shared/settings/resolve-settings.ts';
import { isS3, toAddress } from '../../shared/storage/address.ts';
import { fileSource } from '../../shared/storage/sources/files.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';
import { openDispatcher } from '../dispatch.ts';
import { keepHeapTight } from '../heap.ts';
import { stopSignal } from '../signals.ts';
import { feedSettings } from './feed-settings.ts';

type FeedSettings = Settings<typeof feedSettings>;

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

/** After a power cut the feed may be up before its S3 server, which it waits for. A refusal ends it. */
async function openFeedRun(folder: string, out: string, plan: Plan, outages: Outages): Promise<Run> {
  const { name, recipe, attached } = plan;
  const store = await openStore(out);
  const answers = () =>
    findRun(store, name).catch((error: unknown) => {
      if ((statusOf(error) ?? 500) >= 500) throw error;
    });
  if (isS3(store.address)) await outages.waitOut(store.address, answers);
  const run = await openRun(store, name, recipe, { feeds: [folder], attached: await withTwinsIn(folder, attached) });
  await storeAttachments(store, plan);
  return run;
}

async function openReceivers({ webhook, mqtt, mqttTopic, line }: FeedSettings) {
  return [
    ...(webhook ? [webhookReceiver(webhook)] : []),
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
      throw new UsageError('A feed must know when a stack is whole. Give its count of bands, as in --stack-size 31.');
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
    keepHeapTight();
    const signal = stopSignal(() => log.info({}, 'Finishing the frames in hand'));
    const outages = new Outages(log, signal);
    const run = await openFeedRun(folder, settings.out, plan, outages);

    const registry = metrics.createRegistry();
    const observe = metrics.createFrameMetrics(registry, settings.line);
    const dispatcher = openDispatcher(settings, { log, outages, observe });
    let dispatcherProblems = () => ['Redis is away'];
    const opened = dispatcher.then((open) => {
      dispatcherProblems = () => open.problems();
      if (open.pool) metrics.watchPool(registry, open.pool);
    });
    // Its failure is thrown below.
    opened.catch(() => {});
    const feed = new Feed({
      ...settings,
      stack: settings.stackSize,
      folder,
      run,
      log,
      outages,
      observe,
      dispatcher,
      receivers: await openReceivers(settings),
      excluded: new Set(await withTwinsIn(folder, [...notFramesOf(run)])),
      settleMs: settings.settle * 1000,
      patienceMs: Math.max(settings.patience, settings.settle) * 1000,
      pollMs: settings.poll * 1000,
      deadlineMs: settings.deadline && settings.deadline * 1000,
    });
    metrics.watchBacklog(registry, settings.line, () => feed.backlog());
    metrics
      .metricsIn(registry)
      .gauge('messages_owed', 'Messages not yet confirmed.', ['line', 'receiver'], function () {
        for (const { receiver, owed } of feed.outboxes)
          this.set({ line: settings.line, receiver: receiver.kind }, owed);
      });

    const page = createPage({ store: run.store, run: run.name });
    const problems = () => [...dispatcherProblems(), ...feed.problems()];
    const routes = feedRoutes(feed).route('/', page.routes);
    const { url } = await startServer({ ...settings, registry, problems, routes });
    await feed.start();
    log.info({ url, run: run.name }, `Following ${folder}. The page is at ${url}`);

    const stopped = untilPausedOrCancelled(run, signal).then((state) => {
      if (state) log.info({}, `The run was ${state}, so the feed stops`);
    });
    await Promise.race([stopped, Promise.all([opened, feed.catchUp(), stopped])]);
    await feed.stop();
    page.close();
    // All is written down, but a connection to Redis or a receiver may still be trying.
    process.exit(0);
  },
});
