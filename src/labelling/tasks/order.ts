// What a task is told, and how it comes by the frame's pixels.
import { type PreparedFrame, prepareFrame } from '../../pipeline/prepare.ts';
import { type Plan, planRun } from '../../producer/plan.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { captureFiles } from '../../shared/storage/file-sets.ts';
import { claimMemory } from '../../worker/pool/serve-tasks.ts';

/** Files are named by their addresses, so that no model or reference travels with each task. */
export type PlanSettings = Parameters<typeof planRun>[0];

export interface Order {
  settings: PlanSettings;
  frame: Frame;
  /** The run that keeps a posted picture, or a capture's references. */
  place?: { store: string; run: string };
}

/** The teaching's own, the latest model's and the run's. */
const plansKept = 3;
const plans = new Map<string, Plan>();

export async function planOf(settings: PlanSettings): Promise<Plan> {
  const key = JSON.stringify(settings);
  const plan = plans.get(key) ?? (await planRun(settings));
  plans.delete(key);
  plans.set(key, plan);
  for (const old of [...plans.keys()].slice(0, -plansKept)) plans.delete(old);
  return plan;
}

export async function prepare({ settings, frame, place }: Order): Promise<PreparedFrame> {
  const { recipe, contents } = await planOf(settings);
  return prepareFrame(captureFiles(frame, place), recipe, contents, claimMemory);
}
