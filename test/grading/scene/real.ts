// Scenes of the real lines, and how the eggs among them compare with the clip's list of crossings.
import { readdirSync, readFileSync } from 'node:fs';
import { learnScene } from '../../../src/grading/scene/learn.ts';
import { readScene } from '../../../src/grading/scene/read.ts';
import { readImage } from '../../../src/library/read.ts';
import { dataPath } from '../../support/data.ts';
import { exampleOf } from './support.ts';

export const namesIn = (folder) => readdirSync(dataPath(folder)).sort();
export const imagesIn = (folder) => Promise.all(namesIn(folder).map((name) => readImage(dataPath(folder, name))));

export async function sceneModelOf(line, change = (image) => image) {
  const examples = [];
  for (const kind of ['sound', 'empty'].filter((each) => namesIn(`${line}/teach`).includes(each))) {
    for (const [index, image] of (await imagesIn(`${line}/teach/${kind}`)).entries())
      examples.push(exampleOf(kind, change(image), index));
  }
  return (await learnScene(examples)).model;
}

/** In pixels: how far the belt moves in a frame, and how far from its place by that an egg may have rolled. */
const [speed, slack] = [12.3, 60];

/** An egg is its own object if that holds its middle and no other egg's. An object is no egg if no egg is left near it. */
export async function countEggs() {
  const model = await sceneModelOf('conveyor/eggs');
  const crossings = readFileSync(dataPath('conveyor/eggs/crossings.csv'), 'utf8')
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => row.split(',').map(Number));
  const counts = { eggs: crossings.length, own: 0, objects: 0, strays: 0 };
  for (const [frame, name] of namesIn('conveyor/eggs/frames').entries()) {
    const image = await readImage(dataPath('conveyor/eggs/frames', name));
    const { cells, objects } = readScene(image, model);
    const eggs = crossings.map(([time, y]) => ({ time, y, x: Math.round(image.width / 2 + speed * (frame - time)) }));
    const numberOf = ({ x, y }) => (x >= 0 && x < image.width ? objects.numbers[(y >> 1) * cells.width + (x >> 1)] : 0);
    for (const egg of eggs.filter(({ time }) => Math.round(time) === frame))
      counts.own += Number(numberOf(egg) > 0 && eggs.filter((other) => numberOf(other) === numberOf(egg)).length === 1);

    const left = new Set(eggs.filter(({ x }) => x > -2 * slack && x < image.width + 2 * slack));
    for (const box of objects.list.toSorted((a, b) => b.area - a.area)) {
      const away = ({ x, y }) =>
        Math.hypot(Math.min(Math.max(x, 0), image.width) - box.left - box.right, y - box.top - box.bottom);
      const [nearest] = [...left].filter((egg) => away(egg) < slack).sort((a, b) => away(a) - away(b));
      counts.objects++;
      counts.strays += Number(!left.delete(nearest));
    }
  }
  return counts;
}
