// The measures on frames that are made up, and on real ones that are stored in other ways.
import { readImage, segment } from 'segline';
import sharp from 'sharp';
import { agreement } from '../../src/runs/reports/agreement.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { truthValues } from '../../src/simulator/surface.ts';
import { against } from '../../test/support/measures.ts';
import { paint, randomFrom } from '../../test/support/scenes.ts';
import { meanOf } from './real.ts';

const side = { width: 256, height: 256 };
const seeds = (count) => Array.from({ length: count }, (_, index) => 101 + index);

async function segmentFrames(count, optionsFor) {
  const results = [];
  for (const seed of seeds(count)) {
    const { image, truth } = simulateFrame({ ...side, seed, ...optionsFor(seed) });
    const result = await segment(image);
    const defect = truth.map((value) => Number(value === truthValues.defect));
    results.push({ ...result, ...against(defect, result) });
  }
  return results;
}

const mostRegions = (results) => Math.max(...results.map(({ regionCount }) => regionCount));

export async function oranges() {
  const cube = { bands: 66, smooth: true };
  // The three bands move through those in which the peel is bright, from 580 nm up.
  const patch = (seed) => ({
    area: 0.003,
    darker: 0.15,
    bands: [0, 1, 2].map((band) => 18 + ((seed * 7) % 46) + band),
  });
  const patched = await segmentFrames(20, (seed) => ({ ...cube, patch: patch(seed) }));
  const belts = await segmentFrames(9, (seed) => ({ ...cube, bands: [1, 3, 66][seed % 3], fruit: 0 }));
  const kinds = ['hole', 'rot', 'scar', 'mould', 'greening'];
  const faulty = await segmentFrames(40, (seed) => ({ defects: [kinds[seed % kinds.length]] }));
  const sound = await segmentFrames(40, () => ({ defects: [] }));
  return {
    patchIsolated: meanOf(patched, ({ isolated }) => isolated),
    soundRegions: mostRegions(await segmentFrames(10, () => ({ ...cube, defects: [] }))),
    beltRegions: mostRegions(belts),
    marked: meanOf(faulty, ({ marked }) => marked),
    falseAlarms: meanOf(sound, ({ salientCount }) => salientCount > 0),
  };
}

export async function noiseDiscarded() {
  const results = [];
  for (const bands of [1, 3, 19, 66]) {
    const random = randomFrom(bands);
    results.push(await segment(paint(side.width, side.height, bands, () => 255 * random())));
  }
  return meanOf(results, ({ status }) => status === 'discarded');
}

/** The least adjusted Rand index between a scene, with samples from 0 to 1, as 8 bits, as 12 bits in 16 and as floats. */
async function agreementOfDepths({ width, height, bands }, scene) {
  const forms = [
    Uint8Array.from(scene, (value) => Math.round(255 * value)),
    Uint16Array.from(scene, (value) => Math.round(4095 * value)),
    scene,
  ];
  const labels = [];
  for (const data of forms) labels.push((await segment({ width, height, bands, data })).labels);
  return Math.min(...labels.map((one, form) => agreement(one, labels[(form + 1) % 3])));
}

export async function acrossDepths(paths) {
  const indices = [];
  for (const path of paths) {
    const image = await readImage(path);
    indices.push(
      await agreementOfDepths(
        image,
        Float32Array.from(image.data, (value) => value / 255),
      ),
    );
  }
  return indices;
}

/** The adjusted Rand index of each picture with itself under noise of up to half a level. */
export async function acrossNoise(paths) {
  const indices = [];
  for (const path of paths) {
    const image = await readImage(path);
    const random = randomFrom(1);
    const data = Float32Array.from(image.data, (value) => value + random() - 0.5);
    const [plain, noisy] = [await segment(image), await segment({ ...image, data }, { fullScale: 255 })];
    indices.push(agreement(noisy.labels, plain.labels));
  }
  return indices;
}

/** These have 12 true bits, so 8 lose something. */
export async function orangesAcrossDepths() {
  const indices = [];
  for (const seed of seeds(20)) {
    const { image } = simulateFrame({ ...side, seed, bands: seed % 2 ? 4 : 19 });
    indices.push(
      await agreementOfDepths(
        image,
        Float32Array.from(image.data, (value) => value / 4095),
      ),
    );
  }
  return indices;
}

/** The adjusted Rand index of each picture with itself at another size. */
export async function acrossSizes(paths, factor) {
  const indices = [];
  for (const path of paths) {
    const image = await readImage(path);
    const { width, height, bands } = image;
    const resized = sharp(image.data, { raw: { width, height, channels: bands } }).resize(Math.round(width * factor));
    const { data, info } = await resized.raw().toBuffer({ resolveWithObject: true });
    const other = await segment({ width: info.width, height: info.height, bands: info.channels, data });
    const labelAt = (x, y) =>
      other.labels[
        Math.floor(((y + 0.5) * info.height) / height) * info.width + Math.floor(((x + 0.5) * info.width) / width)
      ];
    indices.push(agreement(paint(width, height, 1, labelAt, Uint32Array).data, (await segment(image)).labels));
  }
  return indices;
}
