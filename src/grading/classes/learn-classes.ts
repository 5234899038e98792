// Learns materials from painted marks.
import { trimmed } from '../../segmentation/regions.ts';
import type { Example } from '../examples.ts';
import { type GradingWorkspace, inGradingWorkspace } from '../workspace.ts';
import { discriminants } from './axes.ts';
import { clustersOf, meanOf } from './clusters.ts';
import { describePatches, looksOf } from './features.ts';
import { type MarkedPixel, markedPixels, type PartsOf } from './marks.ts';
import type { ClassModel } from './model.ts';
import { findNearest, putRows, rowOf } from './tables.ts';

/** The patch that a marked pixel lies in. */
interface Sample {
  look: number[];
  /** Its own, and then its surround's. */
  place: number[];
  fold: number;
}

interface Design {
  placesPerClass: number;
  withSurround: boolean;
}

/** Simplest first. A simple one carries over better to other days, so a later one must be better by `leastGain`. */
const designs: Design[] = [
  { placesPerClass: 1, withSurround: false },
  { placesPerClass: 4, withSurround: false },
  { placesPerClass: 64, withSurround: true },
];
const leastGain = 0.005;
const folds = 5;
/** Marks are left out in squares of this side, since pixels side by side are hardly a test of each other. */
const foldSide = 16;

const looksPerClass = 3;
/** `dark` as a share of the marks' mean brightness. */
const darkShare = 0.05;
/** A class tolerates this many times the distance that nine in ten of its marks keep. */
const spreadsTolerated = 2.5;
/** However even its marks, it tolerates this share in each band, unless all other classes are nearer than that. */
const driftTolerated = 0.2;

const trimmedRows = (rows: number[][]) => rows.map((row) => row.map((value) => trimmed(value)));

function darkFor(pixels: MarkedPixel[]): number {
  const readings = pixels.flatMap(({ spectrum }) => spectrum).filter(Number.isFinite);
  return trimmed((darkShare * readings.reduce((sum, value) => sum + Math.abs(value), 0)) / readings.length) || 1;
}

async function samplesAt(pixels: MarkedPixel[], partsOf: PartsOf, model: Pick<ClassModel, 'dark' | 'axes'>) {
  const samples = new Map<MarkedPixel, Sample>();
  for (const [number, example] of [...new Set(pixels.map(({ example }) => example))].entries()) {
    const { image } = await example.load();
    const parts = await partsOf(image);
    inGradingWorkspace(image.data.byteLength, (workspace) => {
      const { labels, looks, places } = describePatches(workspace, image, parts, { ...model, withSurround: true });
      for (const marked of pixels.filter((each) => each.example === example)) {
        const patch = labels()[marked.pixel] as number;
        const [column, row] = [(marked.pixel % image.width) / foldSide, marked.pixel / image.width / foldSide];
        const fold = (number + Math.floor(column) + 2 * Math.floor(row)) % folds;
        samples.set(marked, { look: rowOf(workspace, looks, patch), place: rowOf(workspace, places, patch), fold });
      }
    });
  }
  return samples;
}

const placesOf = (samples: Sample[], { withSurround }: Design) =>
  samples.map(({ place }) => (withSurround ? place : place.slice(0, place.length / 2)));

const typicalPlaces = (workspace: GradingWorkspace, samples: Sample[], design: Design) =>
  clustersOf(workspace, placesOf(samples, design), design.placesPerClass).map(meanOf);

/** The share of each class's marks that get their class when they are left out, as a mean over the classes. */
function accuracyOf(workspace: GradingWorkspace, classes: Sample[][], design: Design): number {
  let accuracy = 0;
  for (let fold = 0; fold < folds; fold++) {
    const taught = classes.map((samples) => samples.filter((sample) => sample.fold !== fold));
    const typical = taught.map((samples) => (samples.length > 0 ? typicalPlaces(workspace, samples, design) : []));
    const classOfPlace = typical.flatMap((places, index) => places.map(() => index));
    for (const [index, samples] of classes.entries()) {
      const leftOut = samples.filter((sample) => sample.fold === fold);
      if (leftOut.length === 0 || leftOut.length === samples.length) continue;
      const { nearest } = findNearest(workspace, putRows(workspace, placesOf(leftOut, design)), typical.flat());
      accuracy += nearest.filter((place) => classOfPlace[place] === index).length / samples.length / classes.length;
    }
  }
  return accuracy;
}

function chooseDesign(workspace: GradingWorkspace, classes: Sample[][]): Design {
  const accuracies = designs.map((design) => workspace.scoped(() => accuracyOf(workspace, classes, design)));
  return designs[accuracies.findIndex((accuracy) => accuracy > Math.max(...accuracies) - leastGain)] as Design;
}

function toleranceOf(workspace: GradingWorkspace, samples: Sample[], own: number[][], others: number[][]): number {
  const distancesFrom = (points: number[][], centres: number[][]) =>
    findNearest(workspace, putRows(workspace, points), centres).distances.sort();
  const spread = distancesFrom(
    samples.map(({ look }) => look),
    own,
  )[Math.floor(0.9 * samples.length)] as number;
  const gap = others.length > 0 ? (distancesFrom(others, own).at(-1) as number) : Infinity;
  const bands = (own[0] as number[]).length - 1;
  return trimmed(Math.max(spreadsTolerated * spread, Math.min(gap, driftTolerated * Math.sqrt(bands))));
}

/** Gives nothing where no example has a mark of a class. The same examples in the same order give the same model. */
export async function teachClasses(examples: Example[], partsOf: PartsOf): Promise<ClassModel | undefined> {
  const marked = await markedPixels(examples, partsOf);
  if (marked.size === 0) return undefined;
  const pixels = [...marked.values()];
  const dark = darkFor(pixels.flat());
  const groups = inGradingWorkspace(0, (workspace) =>
    pixels.map((own) => {
      const spectra = own.map(({ spectrum }) => spectrum);
      return clustersOf(workspace, looksOf(workspace, spectra, dark), looksPerClass);
    }),
  );
  const axes = trimmedRows(discriminants(groups));
  const looks = groups.map((own) => trimmedRows(own.map(meanOf)));

  const sampleAt = await samplesAt(pixels.flat(), partsOf, { dark, axes });
  const classes = pixels.map((own) => own.map((pixel) => sampleAt.get(pixel) as Sample));
  return inGradingWorkspace(0, (workspace) => {
    const design = chooseDesign(workspace, classes);
    const materials = classes.map((samples, index) => {
      const own = looks[index] as number[][];
      return {
        places: trimmedRows(typicalPlaces(workspace, samples, design)),
        looks: own,
        tolerance: toleranceOf(workspace, samples, own, looks.toSpliced(index, 1).flat()),
      };
    });
    return { classes: [...marked.keys()], dark, axes, withSurround: design.withSurround, materials };
  });
}
