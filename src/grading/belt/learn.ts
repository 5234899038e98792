// Learns the belt and the goods together, since empty frames hold slivers of fruit and sound ones hold belt.
import { GradingError } from '../errors.ts';
import { type Cells, darkness } from '../scene/cells.ts';
import type { Belt } from '../scene/model.ts';
import { beltFeatures, findObjects } from '../objects/find.ts';
import { copyIn } from '../workspace.ts';
import { inWorkspace } from '../planes/workspace.ts';
import { fitMixture, shifted } from '../statistics/mixture.ts';
import { type Sample, sampleCells, surpriseOf } from '../statistics/samples.ts';
import { median, quantile, rounded, scattered, spaced } from '../statistics/summaries.ts';

const samplesPerKind = 12_000;
const components = 6;
/** At first, the goods are what is this many times commoner in sound frames than in empty ones. */
const commonerBy = 5;
/** Empty frames lack the goods' shadows, so a darkened copy of every third sample is added, down to this share of the light. */
const deepestShadow = 0.3;
/** In a narrow gap between two fruit, their outlines make it look up to this many times as rough. */
const roughestShadow = 6;
/** A cell is foreign once its surprise is this many nats past that of all but a hundredth of the belt. */
const foreignMargin = 6;
/** At first, a cell this many nats past the usual belt counts as goods, however far most goods are. */
const surelyForeign = 40;
/** Of the median object's area. */
const crumbShare = 0.03;

function inShadow(sample: Sample, index: number): Sample {
  const [tone = 0, ...colours] = sample.slice(0, -1);
  const share = deepestShadow ** scattered(index);
  const light = Math.exp(tone);
  const shaded = share * (light - darkness) + darkness;
  // A third colour may be what is left of a spectrum, which is not divided by the light.
  const shadedColours = colours.map((value, at) => (at < 2 ? (value * share * light) / shaded : value));
  const roughness = (sample.at(-1) ?? 0) * roughestShadow ** (((index * Math.SQRT2) % 1) ** 2);
  return [Math.log(shaded), ...shadedColours, roughness];
}

const withShadows = (samples: Sample[]) => [...samples, ...spaced(samples, samples.length / 3).map(inShadow)];

/** Samples of a frame, parted by the objects that a model finds in it. */
function sampleFrame(cells: Cells, count: number, model?: Belt) {
  const objects = model && findObjects(cells, model);
  return inWorkspace(cells.valid.length, (workspace) => {
    const { planes, features } = beltFeatures(workspace, cells);
    if (!objects) return { belt: sampleCells(planes, features, count), goods: [], areas: [] };
    const offBelt = planes.mask(copyIn(workspace, cells.valid), copyIn(workspace, objects.numbers), 0);
    // Cells near an outline could be either. `offBelt` is 0 on the belt and -1 on objects.
    const belt = planes.filter('erode', offBelt, [1]);
    const goods = planes.filter('erode', planes.combine('subtract', planes.clamp(offBelt, -1, -1), offBelt), [1]);
    return {
      belt: sampleCells(planes, features, count, belt),
      goods: sampleCells(planes, features, count, goods),
      areas: objects.list.map(({ area }) => area),
    };
  });
}

const sampleFrames = (frames: Cells[], model?: Belt) =>
  frames.map((cells) => sampleFrame(cells, Math.ceil(samplesPerKind / frames.length), model));

/** Takes for goods whatever is far from the bare belt. */
function firstGuess(ofSound: Sample[], ofEmpty: Sample[]): Belt {
  const [anything, anyEmpty] = [fitMixture(ofSound, 2 * components), fitMixture(ofEmpty, components)];
  const isCommonerWithGoods = (samples: Sample[]) => {
    const [inSound, inEmpty] = [surpriseOf(samples, anything), surpriseOf(samples, anyEmpty)];
    return samples.map((_, index) => (inEmpty[index] as number) - (inSound[index] as number) > Math.log(commonerBy));
  };
  const isSliver = isCommonerWithGoods(ofEmpty);
  const bare = withShadows(ofEmpty.filter((_, index) => !isSliver[index]));
  const belt = fitMixture(bare, components);
  const usual = median(surpriseOf(bare, belt));
  const isNew = isCommonerWithGoods(ofSound);
  const excesses = surpriseOf(
    ofSound.filter((_, index) => isNew[index]),
    belt,
  ).map((value) => value - usual);
  // Surprise grows with the square of a distance, so this is half of the way to the goods.
  const foreign = usual + Math.min(Math.max(median(excesses) / 4 || 0, foreignMargin), surelyForeign);
  return { belt, goods: shifted(belt, 1e6), foreign, leastArea: 1 };
}

export function learnBelt(sound: Cells[], empty: Cells[]): Belt {
  const everything = (frames: Cells[]) => sampleFrames(frames).flatMap(({ belt }) => belt);
  let model = firstGuess(everything(sound), everything(empty));

  for (let round = 0; round < 2; round++) {
    const [ofSound, ofEmpty] = [sampleFrames(sound, model), sampleFrames(empty, model)];
    const withGoods = ofSound.filter(({ goods }) => goods.length > 0);
    const belt = [...ofEmpty, ...withGoods].flatMap((frame) => frame.belt);
    if (withGoods.length < ofSound.length / 2) {
      throw new GradingError(
        'examples',
        `Only ${withGoods.length} of ${ofSound.length} sound frames show anything that the empty frames do not. Put only the bare belt in empty/, or leave that folder out if the goods fill the frame.`,
      );
    }
    if (median(withGoods.map((frame) => frame.belt.length)) === 0) {
      throw new GradingError(
        'examples',
        'Most sound frames show nothing of the belt that the empty frames show. Take both with the same camera and light, or leave out empty/ if the goods fill the frame.',
      );
    }
    const beltMixture = fitMixture(withShadows(belt), components);
    model = {
      belt: beltMixture,
      goods: fitMixture(
        withGoods.flatMap(({ goods }) => goods),
        components,
      ),
      foreign: rounded(quantile(surpriseOf(belt, beltMixture), 0.99) + foreignMargin),
      leastArea: Math.ceil(crumbShare * median(withGoods.map(({ areas }) => Math.max(...areas)))),
    };
  }
  return model;
}
