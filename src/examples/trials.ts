// Puts each example's stored result beside its truth and its marks.
import pMap from 'p-map';
import { countMarks, type Trial } from '../grading/evaluation.ts';
import { fingerprintOf } from '../grading/examples.ts';
import { decodeImage } from '../imaging/decode.ts';
import type { RunIndex } from '../runs/record/run-index.ts';
import { frameKey } from '../shared/contracts/frame.ts';
import { errorOf } from '../shared/contracts/result.ts';
import { readResult } from '../shared/contracts/result-files.ts';
import type { ExampleFile } from './types.ts';
import { loadExample } from './load.ts';
import type { Plan } from '../producer/plan.ts';

export async function readTrials({ run, entries }: RunIndex, examples: ExampleFile[], plan: Plan) {
  const fingerprints = new Set(plan.contents.model?.examples.fingerprints);
  const trials: Trial[] = [];
  const alsoTaught: string[] = [];
  const failed: { input: string; message: string }[] = [];

  async function read(example: ExampleFile) {
    const { frame, outcome } = entries.get(example.frame.id) ?? { frame: example.frame, outcome: undefined };
    const result = await readResult(run.store, run.name, frame);
    if (!result) return { example, message: errorOf(outcome)?.message ?? 'It has no result.' };
    const { image, marks } = await loadExample(example, plan);
    const bytes = example.marks.length > 0 ? await run.store.get(frameKey(run.name, frame, result.labels)) : undefined;
    const labels = bytes && ((await decodeImage([{ name: result.labels, bytes }])).data as ArrayLike<number>);
    const { verdict, score, camera, objects, regions } = result;
    const reason = camera?.cause ?? objects?.find((object) => object.score === score)?.reason;
    const trial = {
      input: frame.input,
      truth: example.kind,
      verdict,
      score,
      camera,
      reason,
      marks: labels && countMarks(labels, regions, marks),
    };
    return { example, trial, wasTaught: fingerprints.has(await fingerprintOf(image)) };
  }

  for (const { example, trial, wasTaught, message = '' } of await pMap(examples, read, { concurrency: 4 })) {
    if (trial) trials.push(trial);
    else failed.push({ input: example.frame.input, message });
    if (wasTaught) alsoTaught.push(example.frame.input);
  }
  return { trials, alsoTaught, failed };
}
