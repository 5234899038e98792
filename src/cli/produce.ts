// What `run`, `runs resume` and `runs retry` share: a producer with a dispatcher, a progress bar and a summary.
import { type Batch, Producer } from '../producer/archive/produce.ts';
import { OverlapWatch } from '../producer/items/overlap-watch.ts';
import { reportStatus } from '../runs/record/producer-status.ts';
import type { RunIndex } from '../runs/record/run-index.ts';
import { Outages } from '../shared/service/outage.ts';
import type { Settings } from '../shared/settings/resolve-settings.ts';
import { type dispatchSettings, openDispatcher } from './dispatch.ts';
import { keepHeapTight } from './heap.ts';
import { showProgress } from './output/progress.ts';
import { departureLines, passedOverLines, queueFlags, summarise } from './output/summary.ts';
import { Tally } from './output/tally.ts';
import { addItemsOf } from './output/verdicts.ts';
import { stopSignal } from './signals.ts';

export interface Production {
  settings: Settings<typeof dispatchSettings> & { json: boolean };
  index: RunIndex;
  batches: (tally: Tally, outages: Outages) => AsyncIterable<Batch>;
  /** Listing no frame is a failure. */
  needsFrames?: boolean;
  /** The run is to hold just what this folder holds now, as an evaluation must. */
  mirrored?: string;
  /** Prints nothing on standard output. */
  quiet?: boolean;
}

// A wrong address should not hang a script. Once it has answered, Redis is waited for without end.
const redisPatienceMs = 10_000;

/** Gives the exit status. */
export async function produce({ settings, index, batches, needsFrames, mirrored, quiet }: Production): Promise<number> {
  const { run } = index;
  keepHeapTight();
  const tally = new Tally(index, settings.json && !quiet);
  const { log, end } = showProgress(tally);
  const signal = stopSignal(() => log.info({}, 'Finishing the frames in hand. Signal again to stop at once.'));
  const outages = new Outages(log, signal);
  const dispatcher = await openDispatcher(settings, { log, outages, patienceMs: redisPatienceMs });
  const tracking = run.recipe.track ? await import('../producer/items/archive-items.ts') : undefined;
  if (!tracking && !quiet) tally.overlap = new OverlapWatch((notice) => log.warn({}, notice));
  const producer = new Producer({
    index,
    dispatcher,
    line: settings.line,
    keep: settings.keep,
    mirrored,
    outages,
    events: tally,
    items: tracking && new tracking.ArchiveItems(index, outages),
    signal,
  });

  const status = reportStatus(run, () => ({ line: settings.line, problems: outages.problems() }));
  const ending = await producer.produce(batches(tally, outages)).finally(() => {
    tally.overlap?.look();
    end();
    status.stop();
    tally.print();
    return dispatcher.close();
  });
  // A list may still be coming down a pipe, which would keep the process alive.
  if (ending !== 'finished') process.stdin.destroy();
  if (needsFrames && ending === 'finished' && tally.counts.listed === 0) {
    throw new Error(
      ['No image was found among the inputs.', ...passedOverLines(tally), ...departureLines(tally)].join(' '),
    );
  }
  await addItemsOf(run, tally.totals);
  const isWell = ending === 'finished' && tally.counts.failed + tally.unlistable.length === 0;
  const print = settings.json || quiet ? console.error : console.log;
  if (!quiet || !isWell)
    print(
      summarise(run, tally, ending, queueFlags(settings) + (settings.keep === 'all' ? '' : ` --keep ${settings.keep}`)),
    );
  return isWell ? 0 : 1;
}
