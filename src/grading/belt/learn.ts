// Learns the belt and the goods together, since empty frames hold slivers of fruit and sound ones hold belt.
import { alike, distanceOf, type Look, lookAt, medianLook, samplePlaces } from '../camera/looks.ts';
import { GradingError } from '../errors.ts';
import { isCut } from '../objects/boxes.ts';
import { findParts } from '../objects/parts.ts';
import type { Cells } from '../scene/cells.ts';
import { fitMixture, shifted } from '../statistics/mixture.ts';
import { type Sample, surpriseOf } from '../statistics/samples.ts';
import type { Mixture } from '../statistics/schemas.ts';
import { median, quantile, rounded, spaced } from '../statistics/summaries.ts';
import { beltFeatures } from './evidence.ts';
import { findFixtures } from './fixtures.ts';
import { itemsIn, learnSingle, type Sighting } from './items.ts';
import type { Belt } from './model.ts';
import { glowShareIn, shadowsOf, smootherOf, tintOf, withShadows } from './shadows.ts';
import { standOutLimits } from './stand-out.ts';

const samplesPerKind = 2000;
const components = 6;
/** Goods are what is this many times commoner in sound frames than on the belt. */
const commonerBy = 5;
/** A block is foreign once its surprise is this many nats past that of all but a hundredth of the belt. */
const foreignMargin = 6;
/** Of the usual object's area: anything smaller is a crumb. */
const crumbShare = 0.005;
/** Of the usual object's area. Less than this in an empty frame is no news. */
const sliverShare = 0.25;

/** An example's blocks, in the belt's light. */
export interface BeltExample extends Cells {
  name: string;
  isEmpty: boolean;
}

type BeltFrame = BeltExample & { features: Float32Array[] };

const sampleAt = ({ features }: BeltFrame, at: number): Sample => features.map((plane) => plane[at] as number);

const samplesOf = <Some extends BeltFrame>(
  frames: Some[],
  isChosen: (frame: Some, at: number) => boolean = () => true,
) =>
  frames.flatMap((frame) =>
    samplePlaces(frame, (at) => isChosen(frame, at), Math.ceil(samplesPerKind / frames.length)).map((at) =>
      sampleAt(frame, at),
    ),
  );

/** Real shadows are commoner than the made ones, so whatever could be one is left out, unless most of the goods could. */
function fitGoods(samples: Sample[], bare: Sample[]): Mixture {
  const made = shadowsOf(spaced(bare, samplesPerKind / 4));
  const shadows = fitMixture(made, 2);
  const [surprises, most] = [surpriseOf(samples, shadows), quantile(surpriseOf(made, shadows), 0.99)];
  const plain = samples.filter((_, index) => (surprises[index] as number) > most);
  return shifted(fitMixture(plain.length > samples.length / 3 ? plain : samples, components), Math.log(commonerBy));
}

/** Takes for goods what sound frames show far more of than the belt and its shadows do. */
function firstGuess(ofSound: Sample[], ofEmpty: Sample[], look: Look, hasShadows: boolean): Belt {
  const anything = fitMixture(ofSound, 2 * components);
  const commonerThanIn = (without: Mixture, samples: Sample[]) => {
    const [inSound, inBelt] = [surpriseOf(samples, anything), surpriseOf(samples, without)];
    return samples.filter((_, index) => (inBelt[index] as number) - (inSound[index] as number) > Math.log(commonerBy));
  };
  const slivers = new Set(commonerThanIn(fitMixture(ofEmpty, components), ofEmpty));
  const bare = ofEmpty.filter((sample) => !slivers.has(sample));
  const fresh = commonerThanIn(fitMixture(withShadows(bare), components), ofSound);
  const farther = fresh.sort((a, b) => distanceOf(look, a) - distanceOf(look, b)).slice(fresh.length / 2);
  const glow = farther.length > 0 ? tintOf(medianLook(farther), look) : [];
  const shaded = hasShadows ? withShadows(bare, glow) : bare;
  const belt = fitMixture(shaded, components);
  const goods = commonerThanIn(belt, ofSound);
  const foreign = quantile(surpriseOf(shaded, belt), 0.99) + 2 * foreignMargin;
  return { belt, goods: goods.length > 0 ? fitGoods(goods, bare) : shifted(belt, 1e6), foreign, leastArea: 4, look };
}

function search(frame: BeltFrame, model: Belt) {
  const { numbers, parts, cover } = findParts(frame, model, model.leastArea);
  const sightings = parts.map(
    (part): Sighting<BeltFrame> => ({
      ...part,
      frame,
      gradient: cover.gradient,
      look: medianLook(spaced([...part.places], 25).map((at) => lookAt(frame, at))),
      isCut: isCut(part, frame),
    }),
  );
  return { ...frame, numbers, cover, sightings };
}
type Searched = ReturnType<typeof search>;

/** Whether the blocks this far off, on all four sides, are of the same part. */
const isAmong = ({ numbers, width }: Searched, at: number, reach: number) =>
  [-1, 1, -width, width].every((step) => (numbers[at + reach * step] ?? numbers[at]) === numbers[at]);

function requireContrast(sound: Searched[], withGoods: Searched[], bareCount: number): void {
  if (withGoods.length < sound.length / 2) {
    throw new GradingError(
      'examples',
      `Only ${withGoods.length} of ${sound.length} sound frames show anything that the empty frames do not. Put only the bare belt in empty/, or leave that folder out if the goods fill the frame. If the goods look like the belt, change its colour or the light.`,
    );
  }
  if (bareCount < samplesPerKind / 10) {
    throw new GradingError(
      'examples',
      'Most sound frames show nothing of the belt that the empty frames show. Take both with the same camera and light, or leave out empty/ if the goods fill the frame.',
    );
  }
  const outline = median(withGoods.map(({ cover }) => cover.outline));
  const grain = median(
    withGoods.map((frame) =>
      quantile(
        samplePlaces(frame).map((at) => frame.cover.gradient[at] as number),
        0.5,
      ),
    ),
  );
  if (outline < Math.min(3 * grain, 2 * alike)) {
    throw new GradingError(
      'examples',
      "The goods hardly differ from the belt: what sets them apart has no outline sharper than the belt's own texture. Use a belt of another colour or brightness, or a colour camera, or leave out empty/ to judge each frame as a whole.",
    );
  }
}

/** Stains, and whatever shows through the belt's holes. */
function learnSpecks(specks: Sighting<BeltFrame>[], common: Mixture, usualArea: number): Belt['specks'] {
  const samples = specks.flatMap(({ frame, places }) => Array.from(places, (at) => sampleAt(frame, at)));
  if (samples.length === 0) return undefined;
  return {
    area: Math.min(
      2 *
        quantile(
          specks.map(({ area }) => area),
          1,
        ),
      sliverShare * usualArea,
    ),
    surprise: rounded(2 * Math.max(quantile(surpriseOf(samples, common), 0.9), foreignMargin)),
  };
}

/** A better model, from what the last one found. */
function refit(frames: Searched[], look: Look): Belt {
  const [sound, empty] = [frames.filter(({ isEmpty }) => !isEmpty), frames.filter(({ isEmpty }) => isEmpty)];
  const lookOf = (items: Sighting[]) =>
    medianLook(
      items.map((item) => item.look),
      look.length,
    );
  const { fixtures, still } = findFixtures(
    frames.flatMap(({ sightings }) => sightings),
    { sound: sound.length, empty: empty.length },
    lookOf(itemsIn(sound.map(({ sightings }) => sightings))),
  );
  const moving = ({ sightings }: Searched) => sightings.filter((sighting) => !still.has(sighting));
  const withGoods = sound.filter((frame) => moving(frame).length > 0);
  const bareIn = (some: Searched[]) => samplesOf(some, (frame, at) => !frame.numbers[at] && isAmong(frame, at, 1));
  const between = bareIn(withGoods);
  requireContrast(sound, withGoods, between.length);

  const items = itemsIn(withGoods.map(moving));
  const [single, goodsLook] = [learnSingle(items), lookOf(items)];
  // The rim of an item may hold some of its shadow, and learning that would take in more of it each round.
  const depth = Math.ceil(Math.sqrt(single.area / Math.max(...single.elongation)) / 5);
  const isGoods = ({ numbers, sightings, cover }: Searched, at: number) =>
    numbers[at] !== 0 &&
    cover.mask[at] === 1 &&
    !still.has(sightings[(numbers[at] as number) - 1] as Sighting<BeltFrame>);
  const deep = samplesOf(withGoods, (frame, at) => isGoods(frame, at) && isAmong(frame, at, depth));

  const tint = tintOf(goodsLook, look);
  const beside = samplesOf(
    withGoods,
    (frame, at) => !frame.numbers[at] && isAmong(frame, at, 1) && !isAmong(frame, at, 3),
  );
  const glowShare = glowShareIn(
    beside.filter(([tone = 0]) => tone < (look[0] as number) - alike),
    look,
    tint,
  );
  const bare = [...bareIn(empty), ...between];
  const shaded = withShadows(
    bare,
    tint.map((value) => glowShare * value),
  );
  const belt = fitMixture(shaded, components);
  const specks = empty
    .flatMap(moving)
    .filter(
      (each) =>
        each.area < sliverShare * single.area &&
        !(each.isCut && distanceOf(each.look, goodsLook) < distanceOf(each.look, look)),
    );
  return {
    belt,
    goods: fitGoods(deep.length > samplesPerKind / 10 ? deep : samplesOf(withGoods, isGoods), bare),
    foreign: rounded(quantile(surpriseOf(shaded, belt), 0.98) + foreignMargin),
    leastArea: Math.ceil(Math.max(crumbShare * single.area, 4)),
    look,
    goodsLook,
    glowShare: rounded(glowShare),
    plain: rounded(quantile(surpriseOf(bare, belt), 0.9)),
    specks: learnSpecks(specks, belt, single.area),
    faintEdge: rounded(Math.min(median(withGoods.map(({ cover }) => cover.outline)) / 6, alike)),
    standOuts: standOutLimits([empty, withGoods].map((some) => some.map(({ cover }) => cover.standOuts))),
    fixtures,
    single,
  };
}

/** Its `leastArea` is in blocks. Also names the empty frames that show more than the belt. */
export function learnBelt(examples: BeltExample[], look: Look): { belt: Belt; notEmpty: string[] } {
  const frames = examples.map((blocks) => ({ ...blocks, features: beltFeatures(blocks) }));
  const ofKind = (isEmpty: boolean) => frames.filter((frame) => frame.isEmpty === isEmpty);
  const searchAll = (model: Belt) =>
    frames.map((frame) => search(frame, { ...model, standOuts: undefined, fixtures: [], specks: undefined }));
  const guess = (hasShadows: boolean) =>
    searchAll(firstGuess(samplesOf(ofKind(false)), samplesOf(ofKind(true)), look, hasShadows));
  let found = guess(true);
  // Pale goods, and grey ones, may look just as a shadow would.
  if (found.filter(({ isEmpty, sightings }) => !isEmpty && sightings.length > 0).length < ofKind(false).length / 2)
    found = guess(false);
  let belt = refit(found, look);
  for (let round = 0; round < 2; round++) belt = refit(searchAll(belt), look);
  const bare = samplesOf(ofKind(true)).filter(
    (sample) => distanceOf(look, sample) < distanceOf(belt.goodsLook ?? look, sample),
  );
  if (bare.length > 0) belt.belt.push(...shifted(fitMixture(smootherOf(bare), 2), foreignMargin));
  const most = sliverShare * (belt.single?.area ?? Infinity);
  const notEmpty = ofKind(true).filter((frame) =>
    findParts(frame, belt, belt.leastArea).parts.some(({ area }) => area > most),
  );
  return { belt, notEmpty: notEmpty.map(({ name }) => name) };
}
