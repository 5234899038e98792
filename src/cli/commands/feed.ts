import { notFramesOf } from '../../producer/archive/batches.ts';
import { Feed } from '../../producer/feed/feed.ts';
import { mqttReceiver, webhookReceiver } from '../../producer/feed/receivers.ts';
import { planRun } from '../../producer/plan.ts';
import { reportStatus } from '../../runs/record/producer-status.ts';
import { type Run, untilPausedOrCancelled } from '../../runs/record/run-file.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { postsOnly } from '../../shared/contracts/frame.ts';
import { modelNameOf } from '../../shared/contracts/switches.ts';
import { createLog, type Log } from '../../shared/service/log.ts';
import { Outages } from '../../shared/service/outage.ts';
import type { Settings } from '../../shared/settings/resolve-settings.ts';
import { isS3, toAddress } from '../../shared/storage/address.ts';
import { fileSource } from '../../shared/storage/sources/files.ts';
import { defineCommand } from '../command.ts';
import { openDispatcher } from '../dispatch.ts';
import { openFeedRun, refusalOf, switchAsAsked, withTwinsIn } from '../feed-run.ts';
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

/** Reads the command's model and grades again, and switches as a restart would. */
async function reload({ switching }: Feed, run: Run, settings: FeedSettings, log: Log): Promise<void> {
  log.info({}, 'Reading the model and the grades again');
  try {
    const plan = await planRun(settings);
    await switchAsAsked(run, switching.start.asked, plan, log);
    await switching.save({ asked: plan.recipe });
    switching.refuse(undefined);
  } catch (error) {
    switching.refuse(refusalOf(error));
  }
}

async function openReceivers({ webhook, mqtt, mqttTopic, line }: FeedSettings, { recipe }: Run) {
  return [
    ...(webhook ? [await webhookReceiver(webhook)] : []),
    ...(mqtt ? [await mqttReceiver(mqtt, mqttTopic ?? `segline/${line}/${recipe.track ? 'items' : 'frames'}`)] : []),
  ];
}

export default defineCommand({
  arguments: { '[folder]': 'where the camera writes, with any subfolders; with none, it takes only posted pictures' },
  settings: feedSettings,
  examples: [
    'segline feed /camera --out results',
    'segline feed /camera --out results --line oranges --deadline 5s --mqtt mqtt://broker',
    'segline feed --out results --model oranges.json --keep rejects',
    'segline feed /mnt/cubes --out s3://results --redis redis://queue:6379 --webhook http://sorter/frames',
  ],

  async action(settings, [typed]) {
    // Left to Node, it would end the process.
    process.on('SIGHUP', () => {});
    if (settings.stack && !settings.stackSize) {
      throw new UsageError('A feed must know when a stack is whole. Give its count of files, as in --stack-size 31.');
    }
    const folder = typed === undefined ? postsOnly(settings.line) : await requireFolder(typed);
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
    const { run, start, lineRuns, refusal } = await openFeedRun({ folder, settings, plan, outages, log, signal });

    const registry = metrics.createRegistry();
    const observe = metrics.createFrameMetrics(registry, settings.line);
    const dispatcher = openDispatcher(settings, { log, outages, observe });
    const opened = dispatcher.then(({ pool }) => pool && metrics.watchPool(registry, pool));
    // Its failure is thrown below.
    opened.catch(() => {});
    const feed = await Feed.start({
      ...settings,
      start,
      lineRuns,
      folder,
      run,
      log,
      outages,
      dispatcher,
      receivers: await openReceivers(settings, run),
      onItem: run.recipe.track ? metrics.createItemMetrics(registry, settings.line) : undefined,
      excluded: new Set(await withTwinsIn(folder, [...notFramesOf(run)])),
      settleMs: settings.settle * 1000,
      patienceMs: Math.max(settings.patience, settings.settle) * 1000,
      pollMs: settings.poll * 1000,
      deadlineMs: settings.deadline && settings.deadline * 1000,
    });
    const { switching, camera } = feed;
    switching.refuse(refusal);
    let reloaded = Promise.resolve();
    process.on('SIGHUP', () => void (reloaded = reloaded.then(() => reload(feed, run, settings, log))));
    const model = () => modelNameOf(switching.recipe);
    metrics.watchLine(registry, settings.line, {
      backlog: () => feed.status().backlog,
      outboxes: () => feed.outboxes,
      model,
      switches: () => switching.number,
    });

    const status = reportStatus(run, () => ({ line: settings.line, problems: feed.problems(), feed: feed.status() }));
    const page = createPage({ store: run.store, feed: { run, report: status.current } });
    const problems = () => [
      ...feed.problems(),
      ...feed.status().undelivered,
      ...camera.problems(),
      ...switching.problems(),
    ];
    const health = () => ({ model: model(), camera: camera.current() });
    const routes = feedRoutes(feed.posts).route('/', page.routes);
    const { url } = await startServer({ ...settings, registry, problems, health, routes });
    log.info(
      { url, run: run.name },
      `Following ${typed === undefined ? 'posts to /images' : folder}. The page is at ${url}`,
    );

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
