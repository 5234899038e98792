// Reads examples by the same steps as the frames that a model will judge.
import { defectMark, type Example } from '../grading/examples.ts';
import { mosaicNote } from '../imaging/calibration/bayer.ts';
import { decodeHeader } from '../imaging/decode.ts';
import { ImageError } from '../imaging/errors.ts';
import { marksOnFrame, prepareFrame } from '../pipeline/prepare.ts';
import { codeOf, messageOf, outageCode, UsageError } from '../shared/contracts/errors.ts';
import { captureFiles } from '../shared/storage/file-sets.ts';
import type { ExampleFile, Size } from './types.ts';
import type { Plan } from '../producer/plan.ts';

type Loaded = Awaited<ReturnType<Example['load']>>;

/** Teaching goes through the examples several times, and those that fit in this are decoded only once. */
const keptBytes = 2 ** 30;

type Preparation = Pick<Plan, 'recipe' | 'contents'>;

/** By class: one byte a pixel of the whole picture, and 1 where any of its marks lies. */
export async function readMarks({ marks }: ExampleFile, picture: Size): Promise<Map<string, Uint8Array>> {
  const byClass = new Map<string, Uint8Array>();
  for (const mark of marks) {
    const drawn = await mark.draw(picture).catch((error: unknown) => {
      // Leaving out a mark that cannot be read would teach or check something else than was meant.
      throw error instanceof ImageError ? new UsageError(error.message) : error;
    });
    const earlier = byClass.get(mark.className);
    byClass.set(mark.className, earlier?.map((marked, pixel) => marked | (drawn[pixel] as number)) ?? drawn);
  }
  return byClass;
}

/** Throws for the first mark that does not fit its picture. A picture that cannot be read is left to fail by itself. */
export async function checkMarks(files: ExampleFile[]): Promise<void> {
  for (const file of files.filter(({ marks }) => marks.length > 0)) {
    const header = await captureFiles(file.frame)
      .image.open()
      .then(decodeHeader)
      .catch(() => undefined);
    if (header) await readMarks(file, header);
  }
}

export async function loadExample(file: ExampleFile, { recipe, contents }: Preparation): Promise<Loaded> {
  const prepared = await prepareFrame(captureFiles(file.frame), recipe, contents);
  const read = [...(await readMarks(file, prepared.inputSize))].map(([name, data]) => {
    // A defect may be thinner than a binned pixel.
    const leastShare = name === defectMark ? 0 : 0.5;
    return [
      name,
      marksOnFrame({ ...prepared.inputSize, bands: 1, data }, prepared.inputSize, recipe, leastShare),
    ] as const;
  });
  return { image: prepared.image, marks: Object.fromEntries(read) };
}

/** Leaves out those that cannot be read, and says why for each. */
export async function loadExamples(files: ExampleFile[], plan: Preparation) {
  const examples: Example[] = [];
  const unreadable: { name: string; reason: string }[] = [];
  const mosaics: string[] = [];
  let bytes = 0;
  for (const file of files) {
    const { name, kind } = file;
    try {
      const loaded = await loadExample(file, plan);
      const note = mosaicNote(loaded.image);
      if (note) mosaics.push(`${name}: ${note}`);
      bytes += loaded.image.data.byteLength;
      const kept = bytes <= keptBytes ? loaded : undefined;
      examples.push({ name, kind, load: async () => kept ?? loadExample(file, plan) });
    } catch (error) {
      if (codeOf(error) === outageCode || error instanceof UsageError) throw error;
      unreadable.push({ name, reason: messageOf(error) });
    }
  }
  const leftOut = unreadable.map(({ name, reason }) => `${name} is left out: ${reason}`);
  const warnings = [...leftOut, ...(mosaics.length > examples.length / 2 ? mosaics.slice(0, 1) : [])];
  return { examples, unreadable, warnings };
}
