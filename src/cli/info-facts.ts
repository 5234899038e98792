// What `segline info` finds out, by the same steps as a run.
import type { Header, SampleType } from '../imaging/image.ts';
import { typeOf } from '../imaging/samples.ts';
import { CaptureFinder, frameOfStack } from '../producer/captures.ts';
import { fullScaleOf, memoryNeeded } from '../segmentation/index.ts';
import { methodRevision, parametersSchema } from '../segmentation/parameters.ts';
import type { Method, Shape } from '../segmentation/types.ts';
import { nameOf, toAddress } from '../shared/address.ts';
import { codeOf, FrameError, messageOf } from '../shared/errors.ts';
import type { Frame } from '../shared/frame.ts';
import type { Recipe } from '../shared/recipe.ts';
import type { Findings } from '../shared/result.ts';
import { sourceOf } from '../shared/sources/open.ts';
import { readHeader } from '../worker/inputs.ts';
import { loadFrame } from '../worker/segment-frame.ts';

interface Examined {
  input: string;
  error?: { code?: string; message: string };
}

export interface Info extends Examined, Omit<Header, 'georeferencing'>, Pick<Findings, 'references'> {
  files: string[];
  georeferenced: boolean;
  /** After calibration, bad bands, `--bands` and `--crop`. */
  segmented?: Shape & { type: SampleType; method: Method; memoryBytes: number; fullScale?: number };
}

type Choices = Pick<Recipe, 'bands' | 'crop' | 'ignoreReferences'> & { method: Method };

async function frameAt(address: string): Promise<Frame> {
  const kind = await (await sourceOf(address)).kindOf(address);
  if (kind === 'missing') throw new FrameError('gone', `${address} does not exist.`);
  if (kind === 'file') return new CaptureFinder().frameOfFile(address, nameOf(address), {});
  const stack = await frameOfStack({ input: address, name: nameOf(address), tags: {} });
  if (!stack) throw new FrameError('unsupported', `${address} is a folder with no image in it.`);
  return stack;
}

/** Whatever was found before an error stays. Bad bands are counted from 1, as in `--bands`. */
export async function examine(path: string, { method, ...selection }: Choices): Promise<Examined | Info> {
  const input = toAddress(path);
  let info: Info | undefined;
  try {
    const frame = await frameAt(input);
    const { georeferencing, badBands, ...header } = await readHeader(frame.files);
    const files = frame.files.map((file) => file.address);
    info = {
      input: frame.input,
      files,
      ...header,
      badBands: badBands?.map((band) => band + 1),
      georeferenced: !!georeferencing,
    };

    const recipe = {
      ...selection,
      methodRevision,
      parameters: parametersSchema.parse({ method }),
      outputs: [],
      attachments: {},
    };
    const { image, references, options } = await loadFrame({ store: '', run: '', recipe, frame });
    const { width, height, bands, data } = image;
    const memoryBytes = memoryNeeded(image, method, data.BYTES_PER_ELEMENT);
    info.references = references;
    info.segmented = { width, height, bands, type: typeOf(data), method, memoryBytes };
    info.segmented.fullScale = fullScaleOf(image, options);
    return info;
  } catch (error) {
    return { input, ...info, error: { code: codeOf(error), message: messageOf(error) } };
  }
}
