import type { Image } from '../imaging/image.ts';
import { type Blob, coverage, type Point, reach } from './blob.ts';
import { type Layout, placeBodies } from './layout.ts';
import { spectraAt, wavelengthsFor } from './materials.ts';
import { gaussian, type Random, seeded } from './random.ts';
import { type DefectKind, type Fruit, type Patch, placeDefects, placePatch, placeStalk, randomKinds } from './scene.ts';
import { lookAt, reachOf, type Stage, Surface, truthValues } from './surface.ts';
import { measureFruit, type TrueFruit } from './truth.ts';

/** By default, one round orange in a frame of 512 × 512. */
export interface FrameOptions extends Partial<Layout> {
  /** Default 3. One or three give an 8-bit photograph, and any other count 12-bit counts that are linear in the light. */
  bands?: number;
  /** With `index`, decides everything that is random. Default 1. */
  seed?: number;
  /** The frame's place on the conveyor. */
  index?: number;
  /** The defects of each orange. Default: random ones, or none where there is a `patch`. */
  defects?: DefectKind[];
  /** How many of the oranges, from the first, may have defects. Default: all. */
  faulty?: number;
  patch?: Patch;
  /** Gives each orange a stalk, which is no defect. */
  stalks?: boolean;
  /** The sensor noise's standard deviation, as a share of full scale. Default 0.01. */
  noise?: number;
  /** Leaves shading alone: no pores, gloss, shadows or wear of the belt. */
  smooth?: boolean;
}

export interface SimulatedFrame {
  image: Image & { data: Uint8Array | Uint16Array };
  /** One byte a pixel, of `truthValues`. */
  truth: Uint8Array;
  /** One byte a pixel: the number of its fruit, from 1, or 0 for the belt. */
  objects: Uint8Array;
  /** Measures each fruit, in the order of those numbers. */
  measure(): TrueFruit[];
}

const photographGamma = 2.2;
const greenNm = 545;

let normalDeviates: Float32Array | undefined;

/** Drawing from a table is many times quicker than a logarithm and a cosine for each of a cube's samples. */
function deviateTable(): Float32Array {
  const random = seeded(0);
  return (normalDeviates ??= new Float32Array(2 ** 14).map(() => gaussian(random)));
}

/** A made-up frame of oranges on a conveyor belt, and what each pixel truly is. */
export function simulateFrame(options: FrameOptions = {}): SimulatedFrame {
  const { width = 512, height = 512, seed = 1, index = 0, smooth = false, patch } = options;
  const random = seeded(seed, index);
  const { fruit: count = 1, layout = 'apart', elongation = 1, diameter, cut = false, faulty = count } = options;
  const bodies = placeBodies(random, { width, height, fruit: count, layout, elongation, diameter, cut });
  const kinds = () => options.defects ?? (patch ? [] : randomKinds(random));
  const fruit = bodies.map(
    (body, place): Fruit => ({
      ...body,
      defects: placeDefects(random, body, place < faulty ? kinds() : []),
      stalk: options.stalks ? placeStalk(random, body) : undefined,
    }),
  );
  const stage = { fruit, side: Math.min(width, height), beltSeed: Math.floor(random() * 2 ** 30), smooth };
  const patchBlob = patch && fruit[0] && placePatch(random, fruit[0], patch.area * width * height);

  return photograph({ stage, patchBlob, origin: { x: 0, y: 0 } }, random, { ...options, width, height });
}

/** What lies under the camera. `origin` is where the frame's top left corner is on the belt. */
export interface Scene {
  stage: Stage;
  origin: Point;
  patchBlob?: Blob;
}

const tileSide = 32;

/** For one row of tiles: the stage with only the fruit that reach each tile, with a shadow or a stalk, and their numbers. */
function stagesOfTiles({ stage, origin }: Scene, top: number, width: number) {
  return Array.from({ length: Math.ceil(width / tileSide) }, (_, tile) => {
    const [x, y] = [origin.x + (tile + 0.5) * tileSide, origin.y + top + tileSide / 2];
    const fruit = stage.fruit.filter((one) => Math.hypot(one.x - x, one.y - y) < reachOf(one) + tileSide);
    return { stage: { ...stage, fruit }, numbers: [0, ...fruit.map((one) => stage.fruit.indexOf(one) + 1)] };
  });
}

export function photograph(
  scene: Scene,
  random: Random,
  options: FrameOptions & { width: number; height: number },
): SimulatedFrame {
  const { width, height, bands = 3, noise = 0.01, patch } = options;
  const {
    stage: { fruit },
    origin,
    patchBlob,
  } = scene;
  const isPhotograph = bands === 1 || bands === 3;
  const fullScale = isPhotograph ? 255 : 4095;
  const wavelengths = wavelengthsFor(bands);
  const spectra = spectraAt(wavelengths);
  const { belt, peel, stalk } = spectra;
  const greenOfPeel = peel.map(
    (value, band) => value * Math.exp(-((((wavelengths[band] as number) - greenNm) / 30) ** 2)),
  );
  const darkening = peel.map((_, band) => (patch && (patch.bands?.includes(band) ?? true) ? patch.darker : 0));
  const deviates = deviateTable();
  const data = new (isPhotograph ? Uint8Array : Uint16Array)(width * height * bands);
  const truth = new Uint8Array(width * height);
  const objects = new Uint8Array(width * height);
  const surface = new Surface();
  let tiles: ReturnType<typeof stagesOfTiles> = [];

  for (let pixel = 0; pixel < truth.length; pixel++) {
    const [column, row] = [pixel % width, Math.floor(pixel / width)];
    if (column === 0 && row % tileSide === 0) tiles = stagesOfTiles(scene, row, width);
    const tile = tiles[Math.floor(column / tileSide)] as (typeof tiles)[number];
    const [x, y] = [origin.x + column + 0.5, origin.y + row + 0.5];
    lookAt(tile.stage, x, y, surface);
    const patched = patchBlob ? coverage(patchBlob, reach(patchBlob, x, y)) : 0;
    truth[pixel] = patched > 0.5 ? truthValues.defect : surface.truth;
    objects[pixel] = tile.numbers[surface.object] as number;
    const defect = spectra[surface.defectMaterial];
    for (let band = 0; band < bands; band++) {
      const light =
        surface.belt * (belt[band] as number) +
        surface.peel * ((peel[band] as number) + (surface.yellowness - 1) * (greenOfPeel[band] as number)) +
        surface.defect * (defect[band] as number) +
        surface.stalk * (stalk[band] as number) +
        surface.gloss;
      const signal =
        (isPhotograph ? light ** (1 / photographGamma) : light) * (1 - patched * (darkening[band] as number));
      const reading = signal + noise * (deviates[(random() * deviates.length) | 0] as number);
      data[pixel * bands + band] = Math.min(1, Math.max(0, reading)) * fullScale + 0.5;
    }
  }
  const image = { width, height, bands, data, ...(!isPhotograph && { wavelengths, fullScale }) };
  return { image, truth, objects, measure: () => measureFruit(fruit, objects, truth, width) };
}
