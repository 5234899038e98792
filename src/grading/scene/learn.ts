// Learns a line's colours, belt and camera from its sound and empty examples.
import { type BeltExample, learnBelt } from '../belt/learn.ts';
import type { Belt } from '../belt/model.ts';
import { measureCamera } from '../camera/figures.ts';
import { inBeltLight } from '../camera/light.ts';
import { type Look, medianLook, usualLook } from '../camera/looks.ts';
import { learnCamera } from '../camera/model.ts';
import { beltMark, type Example } from '../examples.ts';
import { blocksOf } from '../objects/blocks.ts';
import { isCut, type Piece } from '../objects/boxes.ts';
import { median, quantile, spaced } from '../statistics/summaries.ts';
import { readCells } from './cells.ts';
import { learnColour, sampleSpectra } from './colour.ts';
import type { Colour, SceneModel } from './model.ts';
import { maskedShareOf, measuredPlaces, objectsIn, type SceneOptions } from './read.ts';

/** How many frames of a kind show the colours, and how many the belt and the camera. */
const [surveyedFrames, mostFrames] = [12, 40];
/** Blocks are made large enough that a frame has no more than this many. */
const mostBlocks = 100_000;
/** But an item must be this many blocks wide. */
const leastWidth = 10;

export interface LearntScene {
  model: SceneModel;
  /** Examples that look misfiled. */
  unlike: { name: string; reason: string }[];
}

/** The examples that show the bare belt. Of a marked one, only the marked pixels are valid. */
async function bareExamples(examples: Example[]): Promise<Example[]> {
  const empty = examples.filter(({ kind }) => kind === 'empty');
  if (empty.length > 0) return empty;
  const marked: Example[] = [];
  for (const example of examples) {
    if (!(await example.load()).marks[beltMark]?.includes(1)) continue;
    const load = async () => {
      const { image, marks } = await example.load();
      const valid = marks[beltMark]?.map((value, at) => (image.valid?.[at] === 0 ? 0 : value));
      return { image: { ...image, valid }, marks };
    };
    marked.push({ ...example, kind: 'empty', load });
  }
  return marked;
}

async function learnBeltOf(
  examples: Example[],
  colour: Colour,
  options: SceneOptions,
  given?: number,
): Promise<{ belt: Belt; notEmpty: string[] }> {
  let halvings = given;
  const frames: BeltExample[] = [];
  for (const example of examples) {
    const cells = readCells((await example.load()).image, colour, options);
    halvings ??= Math.max(Math.ceil(Math.log2(cells.valid.length / mostBlocks) / 2), 1);
    frames.push({ ...blocksOf(cells, halvings), name: example.name, isEmpty: example.kind === 'empty' });
  }
  const look = medianLook(frames.filter(({ isEmpty }) => isEmpty).map(usualLook));
  const { belt, notEmpty } = learnBelt(
    frames.map((frame) => ({ ...frame, ...inBeltLight(frame, colour, look) })),
    look,
  );
  const width = belt.single ? Math.sqrt(belt.single.area / Math.max(...belt.single.elongation)) : Infinity;
  if (halvings && width < leastWidth) return learnBeltOf(examples, colour, options, halvings - 1);
  return { belt: { ...belt, halvings, leastArea: belt.leastArea * 4 ** (halvings ?? 0) }, notEmpty };
}

function sizesOf(whole: Piece[], { single, halvings = 0 }: Belt): Pick<SceneModel, 'usualArea' | 'longest'> {
  const least = ((single?.area ?? 0) * 4 ** halvings) / 8;
  const items = whole.filter(({ area }) => area > least);
  const usualArea = median(items.map(({ area }) => area)) || 8 * least;
  const diagonals = items.map(({ left, top, right, bottom }) => Math.hypot(right - left, bottom - top));
  return { usualArea, longest: Math.ceil(2 * (quantile(diagonals, 0.95) || 2 * Math.sqrt(usualArea))) };
}

/** There must be a sound example. The same examples in the same order give the same model. */
export async function learnScene(examples: Example[], options: SceneOptions = {}): Promise<LearntScene> {
  const sound = spaced(
    examples.filter(({ kind }) => kind === 'sound'),
    mostFrames,
  );
  const spectra: number[][][] = [];
  for (const example of spaced(sound, surveyedFrames))
    spectra.push(sampleSpectra((await example.load()).image, options));
  const colour = learnColour(spectra);
  const bare = spaced(await bareExamples(examples), mostFrames);
  const learnt = bare.length > 0 ? await learnBeltOf([...sound, ...bare], colour, options) : undefined;
  const belt = learnt?.belt;

  const looks: Look[] = [];
  for (const example of belt ? [] : spaced(sound, surveyedFrames))
    looks.push(usualLook(readCells((await example.load()).image, colour, options)));
  const look = belt?.look ?? medianLook(looks);
  const frames = [];
  const pictured = examples.filter(({ kind }) => kind === 'sound' || kind === 'empty');
  for (const example of spaced(pictured, 2 * mostFrames)) {
    const { image } = await example.load();
    const cells = readCells(image, colour, options);
    const objects = objectsIn(cells, { colour, belt }, options);
    const { figures } = measureCamera(image, cells, measuredPlaces(cells, objects), look, colour);
    const whole = objects.list.filter((object) => example.kind === 'sound' && !isCut(object, cells));
    frames.push({ figures, whole, maskedShare: maskedShareOf(image, options) });
  }
  // Dead pixels are few, and what else makes pixels invalid differs from frame to frame.
  const shares = new Set(frames.map(({ maskedShare }) => maskedShare));
  const [share = 0] = shares;
  const camera = learnCamera(
    look,
    frames.map(({ figures }) => figures),
    shares.size === 1 && share >= 0.01 ? share : 0,
  );
  return {
    model: {
      colour,
      camera,
      ...(belt && {
        belt,
        ...sizesOf(
          frames.flatMap(({ whole }) => whole),
          belt,
        ),
      }),
    },
    unlike: (learnt?.notEmpty ?? []).map((name) => ({ name, reason: 'it shows more than the belt' })),
  };
}
