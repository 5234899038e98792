// Reads examples by the same steps as the frames that a model will judge.
import { defectMark, type Example } from '../grading/examples.ts';
import { readNamedImage } from '../pipeline/files.ts';
import { marksOnFrame, prepareFrame } from '../pipeline/prepare.ts';
import { codeOf, messageOf, outageCode } from '../shared/contracts/errors.ts';
import { captureFiles, inputSet } from '../shared/storage/file-sets.ts';
import type { ExampleFile } from './examples.ts';
import type { Plan } from './plan.ts';

type Loaded = Awaited<ReturnType<Example['load']>>;

/** Teaching goes through the examples several times, and those that fit in this are decoded only once. */
const keptBytes = 2 ** 30;

export async function loadExample({ frame, marks }: ExampleFile, { recipe, contents }: Plan): Promise<Loaded> {
  const prepared = await prepareFrame(captureFiles(frame), recipe, contents);
  const read = [...marks].map(async ([name, { files }]) => {
    // A defect may be thinner than a binned pixel.
    const leastShare = name === defectMark ? 0 : 0.5;
    return [name, marksOnFrame(await readNamedImage(inputSet(files)), prepared.inputSize, recipe, leastShare)] as const;
  });
  return { image: prepared.image, marks: Object.fromEntries(await Promise.all(read)) };
}

/** Leaves out those that cannot be read, and says why for each. */
export async function loadExamples(files: ExampleFile[], plan: Plan) {
  const examples: Example[] = [];
  const unreadable: { name: string; reason: string }[] = [];
  let bytes = 0;
  for (const file of files) {
    const { name, kind } = file;
    try {
      const loaded = await loadExample(file, plan);
      bytes += loaded.image.data.byteLength;
      const kept = bytes <= keptBytes ? loaded : undefined;
      examples.push({ name, kind, load: async () => kept ?? loadExample(file, plan) });
    } catch (error) {
      if (codeOf(error) === outageCode) throw error;
      unreadable.push({ name, reason: messageOf(error) });
    }
  }
  return { examples, unreadable };
}
