// Teaches by the same steps as `segline teach`, so that both give the same file.
import { writeFile } from 'node:fs/promises';
import { requireExamples } from '../../examples/find.ts';
import { loadExamples } from '../../examples/load.ts';
import { teachModel } from '../../pipeline/teach-model.ts';
import { tellEarly } from '../../worker/pool/serve-tasks.ts';
import { type PlanSettings, planOf } from './order.ts';

export interface Lesson {
  folder: string;
  stack: boolean;
  settings: PlanSettings;
  falseRejects: number;
}

/** Writes the model to `draft`. Its news is the share that is done. */
export async function teach({ folder, stack, settings, falseRejects, draft }: Lesson & { draft: string }) {
  const plan = await planOf(settings);
  const found = await requireExamples(folder, { stack, excluded: new Set(plan.attached) });
  const { examples, warnings } = await loadExamples(found.examples, plan);
  const model = await teachModel(examples, plan.recipe, falseRejects, { onProgress: tellEarly });
  await writeFile(draft, `${JSON.stringify(model)}\n`);
  const { counts, soundObjects, unlike, heldOut } = model.examples;
  return {
    soundObjects,
    setAside: (counts.sound ?? 0) - (heldOut?.sound.length ?? 0),
    unlike,
    heldOut,
    hasVerdict: model.verdict !== undefined,
    classes: model.classes?.classes ?? [],
    warnings,
  };
}
