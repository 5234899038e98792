// Made belts with goods of any shape and colour on them, and how well the objects that are found match those.
import { learnScene } from '../../../src/grading/scene/learn.ts';
import { readScene } from '../../../src/grading/scene/read.ts';
import { bell, randomFrom } from '../../support/scenes.ts';

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const [width, height] = [240, 200];

/** Each gives how deep a point lies, from 0 on the outline to 1 in the middle. */
export const shapes = {
  oval: (long, wide) => (x, y) => 1 - Math.hypot((2 * x) / long, (2 * y) / wide),
  stick: (long, wide) => (x, y) => 1 - (2 * Math.hypot(Math.max(Math.abs(x) - (long - wide) / 2, 0), y)) / wide,
  square: (side) => (x, y) => Math.min((side / 2 - Math.max(Math.abs(x), Math.abs(y))) / 5, 1),
  ring: (outer, inner) => (x, y) => 1 - Math.abs(4 * Math.hypot(x, y) - outer - inner) / (outer - inner),
};

export const belts = {
  plain: (colour) => () => colour,
  ribbed: (colour) => (x) => colour.map((value) => (x % 24 < 8 ? 0.5 : 1) * value),
  perforated: (colour) => (x, y) => (x % 20 < 9 && y % 28 < 9 ? colour.map(() => 15) : colour),
  checked: (one, other) => (x, y) => ((Math.floor(x / 16) + Math.floor(y / 16)) % 2 ? one : other),
};

/** An item has `x`, `y`, an `angle`, and may have a `shape` and a `colour` of its own. `truth` numbers their pixels. */
export function picture(line, items, seed) {
  const random = randomFrom(seed);
  const [travel, exposure] = [Math.floor(100 * random()), 1 + (line.flicker ?? 0.05) * (2 * random() - 1)];
  const bands = line.colour.length;
  const [data, truth] = [new Uint8ClampedArray(width * height * bands), new Uint8Array(width * height)];
  const depths = items.map(({ x, y, angle = 0, shape = line.shape }) => {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return (column, row) => shape((column - x) * cos + (row - y) * sin, (row - y) * cos - (column - x) * sin);
  });
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      const index = depths.findIndex((depthAt) => depthAt(x, y) > 0);
      const still = line.machine?.(x, y);
      let [colour, light] = [still ?? line.belt(x + travel, y), 1];
      if (index >= 0) {
        [colour, truth[pixel]] = [items[index].colour ?? line.colour, index + 1];
        light = 0.55 + 0.45 * Math.sqrt(1 - (1 - depths[index](x, y)) ** 2);
      } else {
        for (const depthAt of depths)
          light = Math.min(light, 1 - 0.4 * Math.min(Math.max(3 * depthAt(x - 5, y - 6) + 0.5, 0), 1));
      }
      const noise = 2 * bell(random);
      for (let band = 0; band < bands; band++)
        data[pixel * bands + band] = colour[band] * light * exposure + noise + random();
    }
  }
  return { image: { width, height, bands, data: new Uint8Array(data.buffer) }, truth };
}

export function apart(seed) {
  const random = randomFrom(seed);
  return [65, 175].map((x) => ({ x: x + 10 * random() - 5, y: 70 + 60 * random(), angle: Math.PI * random() }));
}

export const exampleOf = (kind, image, index, marks = {}) => ({
  name: `${kind}/${index}`,
  kind,
  load: async () => ({ image, marks }),
});

export const examplesOf = (line) => [
  ...times(12, (index) => exampleOf('sound', picture(line, apart(index + 1), index + 1).image, index)),
  ...times(4, (index) => exampleOf('empty', picture(line, [], 50 + index).image, index)),
];

export const taught = async (line) => (await learnScene(examplesOf(line))).model;

/** For each true item, its intersection over union with the object that holds most of it. */
export function found({ image, truth }, model, options) {
  const scene = readScene(image, model, options);
  const { numbers, list } = scene.objects;
  const shared = [];
  truth.forEach((item, pixel) => {
    const number = numbers[(Math.floor(pixel / width) >> 1) * (width / 2) + ((pixel % width) >> 1)];
    if (item) (shared[item - 1] ??= new Uint32Array(256))[number]++;
  });
  const overlaps = shared.map((counts) => {
    const best = Math.max(...counts.subarray(1));
    const area = 4 * (list.find(({ number }) => counts[number] === best)?.area ?? 0);
    return best / (counts.reduce((sum, count) => sum + count) + area - best);
  });
  return { ...scene, count: list.length, overlaps };
}

const row = (count, step, angle, more = {}) =>
  times(count, (index) => ({
    x: 120 + (index - (count - 1) / 2) * step * Math.cos(angle),
    y: 100 + (index - (count - 1) / 2) * step * Math.sin(angle),
    angle: angle + Math.PI / 2,
    ...more,
  }));
const [orange, blue, white] = [
  [230, 140, 40],
  [40, 80, 160],
  [215, 215, 210],
];
const fruit = { shape: shapes.oval(64, 50), colour: orange, touching: row(4, 49, 0.3) };

/** `touching` is a clump of its goods. */
export const lines = {
  'fruit on a ribbed belt': { ...fruit, belt: belts.ribbed(blue) },
  'fruit on a perforated belt, with automatic exposure': {
    ...fruit,
    belt: belts.perforated([170, 170, 175]),
    flicker: 0.2,
  },
  'fruit on a checked belt': { ...fruit, belt: belts.checked([60, 130, 70], [190, 190, 190]) },
  'fruit on a black belt': { ...fruit, belt: belts.plain([8, 8, 9]) },
  'fruit beside a rail of its own colour': {
    ...fruit,
    belt: belts.plain(blue),
    machine: (_, y) => (y < 14 ? orange : undefined),
  },
  'pale fruit on a pale belt': { ...fruit, colour: [225, 215, 190], belt: belts.plain(white) },
  'sausages side by side': {
    shape: shapes.stick(96, 24),
    colour: [190, 90, 70],
    belt: belts.plain(white),
    touching: row(5, 23.5, 0.4),
  },
  'square biscuits edge to edge': {
    shape: shapes.square(48),
    colour: [200, 160, 90],
    belt: belts.plain([50, 110, 80]),
    touching: row(3, 48, 0.2),
  },
  'grains of 14 pixels': {
    shape: shapes.oval(14, 10),
    colour: [210, 180, 110],
    belt: belts.plain(blue),
    touching: row(3, 16, 0.3),
  },
  'dark washers in grey': {
    shape: shapes.ring(64, 28),
    colour: [70],
    belt: belts.plain([200]),
    touching: row(3, 63, 0.2),
  },
  'bright fruit on a ribbed belt in grey': { ...fruit, colour: [220], belt: belts.ribbed([80]) },
};
