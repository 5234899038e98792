// Objects on a real egg belt, how often real pictures are not fit, and what finding the objects costs.
import { segment } from 'segline';
import { readScene } from '../src/grading/scene/read.ts';
import { countEggs, imagesIn, namesIn, sceneModelOf } from '../test/grading/scene/real.ts';
import { sized } from './support/images.ts';
import { median, printTable } from './support/report.ts';

const { eggs, own, objects, strays } = await countEggs();
printTable('Eggs (targets: 37 of 38, and under 2%)', [
  { 'Their own object': `${own} of ${eggs}`, 'Objects that are no egg': `${strays} of ${objects}` },
]);

const rows = [];
for (const line of namesIn('lines')) {
  const model = await sceneModelOf(`lines/${line}`);
  const unfitIn = async (kind) => {
    const images = await imagesIn(`lines/${line}/check/${kind}`);
    return `${images.filter((image) => !readScene(image, model).camera.fit).length} of ${images.length}`;
  };
  rows.push({ Line: line, Sound: await unfitIn('sound'), Faulty: await unfitIn('faulty') });
}
printTable('Pictures that are not fit', rows);

async function millisecondsOf(images, work) {
  const times = [];
  for (const image of [...images, ...images]) {
    const started = performance.now();
    await work(image);
    times.push(performance.now() - started);
  }
  return median(times.slice(images.length));
}

const [lemons, eggModel] = [await sceneModelOf('lines/lemons'), await sceneModelOf('conveyor/eggs')];
const large = (await imagesIn('conveyor/eggs/teach/sound')).slice(6, 14).map((image) => sized(image, 1280, 1024));
const costs = [];
for (const [frames, images, model] of [
  ['A lemon, 300²', await imagesIn('lines/lemons/teach/sound'), lemons],
  ['Its empty belt', await imagesIn('lines/lemons/check/empty'), lemons],
  ['Eggs, mirrored to 1280 × 1024', large, eggModel],
]) {
  const [ours, segmenting] = [
    await millisecondsOf(images, (image) => readScene(image, model)),
    await millisecondsOf(images, segment),
  ];
  costs.push({
    Frames: frames,
    'Objects and camera, ms': ours.toFixed(1),
    'Share of segmenting': (ours / segmenting).toFixed(2),
  });
}
printTable('Cost', costs);
