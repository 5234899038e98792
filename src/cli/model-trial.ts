// Tries a new model on a line's latest frames, before a switch lets it judge the next ones.
import type { Plan } from '../producer/plan.ts';
import { startOfLatest } from '../runs/record/chunks.ts';
import type { Run } from '../runs/record/run-file.ts';
import { type Entry, RunIndex } from '../runs/record/run-index.ts';
import { codeOf, messageOf, outageCode, UsageError } from '../shared/contracts/errors.ts';
import { errorOf, hasResult, isFileless, resultOf } from '../shared/contracts/result.ts';
import { Pool } from '../worker/pool/pool.ts';

const searchedFrames = 1000;
const triedFrames = 3;
const mostAttempts = 50;
const timeLimit = 600;

/** Newest first. A frame that was broken or never read says nothing of the camera. */
async function latestFrames(run: Run): Promise<Entry[]> {
  const index = new RunIndex(run, await startOfLatest(run, searchedFrames));
  await index.refresh();
  const wasDecoded = ({ outcome }: Entry) => hasResult(outcome) || errorOf(outcome)?.code === 'mismatch';
  return [...index.entries.values()].filter(wasDecoded).reverse();
}

/** Why the model can judge none of the latest frames whose files are still there. */
async function misfitOf(run: Run, { recipe, attachments, contents }: Plan, pool: Pool): Promise<string | undefined> {
  const entries = await latestFrames(run);
  const causes: string[] = [];
  const kept = entries.filter(({ frame, outcome }) => !frame.fault && !(frame.posted && isFileless(outcome)));
  for (const { frame } of kept.slice(0, mostAttempts)) {
    try {
      const order = { store: run.store.address, run: run.name, recipe, attachments, frame };
      const { camera } = (await pool.run('segmentFrame', order)).findings;
      if (camera?.fit !== false) return undefined;
      causes.push(`${frame.name}: ${camera.cause}`);
    } catch (error) {
      const isUnread = ['gone', 'superseded', 'unreadable', outageCode].includes(codeOf(error) ?? '');
      if (!isUnread) causes.push(`${frame.name}: ${messageOf(error)}`);
    }
    if (causes.length === triedFrames) break;
  }
  // Where the files have all been cleared away, the record still tells their bands.
  const [seen, taught] = [resultOf(entries[0]?.outcome)?.bands, contents.model?.frames.bands];
  const differs = seen !== undefined && seen !== taught && !recipe.bands;
  return (
    causes[0] ?? (differs ? `Their count of bands is ${seen}, and that of its examples was ${taught}.` : undefined)
  );
}

export async function requireFittingModel(run: Run, plan: Plan): Promise<void> {
  const [file] = plan.recipe.attachments.model ?? [];
  if (!file) return;
  const pool = new Pool({ concurrency: 1, timeLimit });
  const misfit = await misfitOf(run, plan, pool).finally(() => pool.close());
  const advice = 'If the next frames will differ from these, use "segline switch" with --force.';
  if (misfit) throw new UsageError(`${file.name} does not fit the latest frames of ${run.name}. ${misfit} ${advice}`);
}
