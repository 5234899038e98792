import prettyBytes from 'pretty-bytes';
import { estimateCost, findToDo } from '../../producer/archive/estimate.ts';
import { Lister } from '../../producer/archive/list-frames.ts';
import { type Plan } from '../../producer/plan.ts';
import type { Listing } from '../../runs/record/run-file.ts';
import type { Job } from '../../shared/contracts/job.ts';
import { counted, grouped, printable, timeSpan } from '../../shared/service/words.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import { Pool, type PoolOptions } from '../../worker/pool/pool.ts';
import { passedOverLines } from '../output/summary.ts';
import { Tally } from '../output/tally.ts';

interface DryRun extends Plan {
  settings: PoolOptions & { json: boolean; keep: Job['keep'] };
  store: Store;
  inputs: Listing;
  excluded: Set<string>;
}

export async function dryRun({ settings, store, inputs, excluded, ...plan }: DryRun): Promise<void> {
  const { name, recipe, attachments } = plan;
  const tally = new Tally();
  const { listed, toDo } = await findToDo(
    store,
    plan,
    new Lister(inputs, { excluded, onPassedOver: tally.onPassedOver }),
  );
  const pool = new Pool(settings);
  const { sampled, problems, estimate } = await estimateCost(toDo, pool.size, (frame) =>
    pool.run('segmentFrame', { recipe, frame, attachments, keep: settings.keep }),
  );
  pool.close();

  const [done, pending] = [listed - toDo.length, toDo.length];
  if (settings.json) return console.log(JSON.stringify({ run: name, listed, done, pending, sampled, ...estimate }));
  const lines = [
    `Run ${name}: ${counted(listed, 'frame')}, ${grouped(done)} done, ${grouped(pending)} to do`,
    ...passedOverLines(tally),
    ...problems.map((problem) => `A frame that was tried failed: ${printable(problem)}`),
    estimate && `Estimate, from ${counted(sampled, 'frame')}:`,
    estimate &&
      `  time     ${timeSpan(estimate.seconds)} here, ${pool.size} at once (${timeSpan(estimate.coreSeconds)} of one core)`,
    estimate && `  storage  ${prettyBytes(estimate.bytes)}`,
    'Nothing was written.',
  ];
  console.log(lines.filter(Boolean).join('\n'));
}
