// What `segline info` finds out, by the same steps as a run.
import { mosaicNote } from '../../imaging/calibration/bayer.ts';
import { decodeHeader } from '../../imaging/decode.ts';
import { type Header, joinNotes, type SampleType } from '../../imaging/image.ts';
import { typeOf } from '../../imaging/samples.ts';
import type { Findings } from '../../pipeline/findings.ts';
import { optionsOf, prepareFrame } from '../../pipeline/prepare.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import { Lister } from '../../producer/archive/list-frames.ts';
import { fullScaleOf, memoryNeeded } from '../../segmentation/index.ts';
import type { Method, Shape } from '../../segmentation/types.ts';
import { codeOf, messageOf } from '../../shared/contracts/errors.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { toAddress } from '../../shared/storage/address.ts';
import { frameAt } from '../../shared/storage/captures.ts';
import { captureFiles } from '../../shared/storage/file-sets.ts';

interface Examined {
  input: string;
  error?: { code?: string; message: string };
}

export interface Info extends Examined, Omit<Header, 'georeferencing'>, Pick<Findings, 'references'> {
  files: string[];
  georeferenced: boolean;
  /** After calibration, bad and empty bands, `--bands`, `--crop` and `--bin`. */
  segmented?: Shape & { type: SampleType; method: Method; memoryBytes: number; fullScale?: number };
}

/** Whatever was found before an error stays. Bad bands are counted from 1, as in `--bands`. */
async function examineFrame(input: string, find: () => Promise<Frame>, recipe: Recipe): Promise<Examined | Info> {
  const { method } = recipe.parameters;
  let info: Info | undefined;
  try {
    const frame = await find();
    const capture = captureFiles(frame);
    const { georeferencing, badBands, ...header } = await decodeHeader(await capture.image.open());
    const files = frame.files.map((file) => file.address);
    info = {
      input: frame.input,
      files,
      ...header,
      badBands: badBands?.map((band) => band + 1),
      georeferenced: !!georeferencing,
    };

    const { image, references } = await prepareFrame(capture, recipe, {});
    const { width, height, bands, data } = image;
    const memoryBytes = memoryNeeded(image, method, data.BYTES_PER_ELEMENT);
    info.references = references;
    info.notes = joinNotes(image.notes, mosaicNote(image));
    info.segmented = { width, height, bands, type: typeOf(data), method, memoryBytes };
    info.segmented.fullScale = fullScaleOf(image, optionsOf(recipe));
    return info;
  } catch (error) {
    return { input, ...info, error: { code: codeOf(error), message: messageOf(error) } };
  }
}

/** One frame, or with `stack` one for each folder at or beneath the path that holds images, as in a run. */
export async function* examine(path: string, stack: boolean, recipe: Recipe): AsyncGenerator<Examined | Info> {
  const input = toAddress(path);
  let isFound = false;
  const lister = new Lister({ paths: [path], stack, workingFolder: process.cwd() }, { excluded: new Set() });
  for await (const frames of stack ? lister.frames() : []) {
    for (const frame of frames) {
      isFound = true;
      yield examineFrame(frame.input, async () => frame, recipe);
    }
  }
  if (!isFound) yield examineFrame(input, () => frameAt(input), recipe);
}
