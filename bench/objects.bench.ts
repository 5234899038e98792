// Whether touching fruit become objects of their own, and how true their measures are, from the picture to the result.
import { inspect, teach } from 'segline';
import { simulateExample } from '../src/simulator/examples.ts';
import { simulateFrame } from '../src/simulator/frame.ts';
import { randomFrom } from '../test/support/scenes.ts';
import { cutOut, picturesIn, setTouching } from './quality/touching.ts';
import { median, printTable, quantile } from './support/report.ts';

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** For each true fruit, its area and the object that holds most of it. */
async function match({ image, objects }, model) {
  const { labels, regions, objects: found } = await inspect(image, model);
  const shared = [];
  objects.forEach((fruit, pixel) => {
    if (fruit) (shared[fruit - 1] ??= new Uint32Array(found.length + 1))[regions[labels[pixel] - 1].object]++;
  });
  const pairs = shared.flatMap((counts) => {
    const object = found[counts.indexOf(Math.max(...counts)) - 1];
    return { area: counts.reduce((sum, count) => sum + count), object };
  });
  return { pairs, extra: found.filter((object) => !pairs.some((pair) => pair.object === object)).length };
}

async function separation(title, frames, model) {
  let [fruit, own, right, extras] = [0, 0, 0, 0];
  for (const frame of frames) {
    const { pairs, extra } = await match(frame, model);
    const alone = pairs.filter(({ object }) => object && pairs.filter((pair) => pair.object === object).length === 1);
    fruit += pairs.length;
    own += alone.length;
    right += alone.filter(({ area, object }) => Math.abs(object.area / area - 1) <= 0.05).length;
    extras += extra;
  }
  return {
    Fruit: title,
    Count: fruit,
    'Own object': percent(own / fruit),
    'And area within 5%': percent(right / fruit),
    'Other objects': extras,
  };
}

async function lemonRows() {
  const folder = 'lines/lemons';
  const model = await teach({
    sound: await picturesIn(`${folder}/teach/sound`),
    empty: await picturesIn(`${folder}/teach/empty`),
  });
  const belts = await picturesIn(`${folder}/check/empty`, 3);
  const random = randomFrom(1);
  const rows = [];
  for (const kind of ['sound', 'faulty']) {
    const lemons = await cutOut(await picturesIn(`${folder}/check/${kind}`, 3));
    for (const [layout, count] of [
      ['row', 4],
      ['cluster', 6],
    ]) {
      const frames = times(Math.floor(lemons.length / count), (index) =>
        setTouching(lemons.slice(index * count, (index + 1) * count), layout, belts[index % belts.length], random),
      );
      rows.push(await separation(`Real ${kind} lemons in ${layout}s`, frames, model));
    }
  }
  return rows;
}

const goods = { diameter: 110, elongation: 1.3 };
const examples = (kind, count) =>
  times(
    count,
    (index) =>
      simulateExample(kind, { ...goods, width: 320, height: 200, fruit: 2, stalks: index % 2 === 0, seed: 2, index })
        .image,
  );
const model = await teach({ sound: examples('sound', 30), empty: examples('empty', 10) });

const simulated = (title, options) =>
  separation(
    title,
    times(10, (index) => simulateFrame({ ...goods, stalks: index % 2 === 0, index, ...options })),
    model,
  );
printTable('Touching fruit (target: 95% their own object, with the area within 5%)', [
  ...(await lemonRows()),
  await simulated('Simulated rows', { width: 640, height: 240, fruit: 4, layout: 'row' }),
  await simulated('Simulated clusters', { width: 480, height: 480, fruit: 7, layout: 'cluster' }),
  await simulated('Simulated clusters, cut by the edge', {
    width: 400,
    height: 400,
    fruit: 5,
    layout: 'cluster',
    cut: true,
  }),
]);

const errors = { length: [], width: [], defectArea: [] };
for (let index = 0; index < 60; index++) {
  const frame = simulateExample('faulty', {
    width: 240,
    height: 240,
    diameter: 130,
    elongation: 1 + (index % 7) / 10,
    index,
  });
  const [[truth], [{ object }]] = [frame.measure(), (await match(frame, model)).pairs];
  for (const measure of Object.keys(errors))
    errors[measure].push(Math.abs((object?.[measure] ?? 0) / truth[measure] - 1));
}
printTable(
  'Errors of the measures, on 60 simulated fruit of about 130 pixels at any angle, each with one defect',
  Object.entries({ length: 0.02, width: 0.02, defectArea: 0.15 }).map(([measure, target]) => ({
    Measure: measure,
    Median: percent(median(errors[measure])),
    Worst: percent(quantile(errors[measure], 1)),
    Target: percent(target),
    'Within it': percent(errors[measure].filter((error) => error <= target).length / errors[measure].length),
  })),
);
