// How well classes are learnt from a few marks, and what they cost.
import { inspect, segment } from 'segline';
import { classesIn, teachOn } from '../test/support/classes.ts';
import { randomFrom } from '../test/support/scenes.ts';
import { real, toys } from './support/images.ts';
import { printTable } from './support/report.ts';

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const kilobytes = (model) => Math.round(JSON.stringify(model).length / 1000);

/** `truth` has a class's name for each labelled pixel. */
function marksAt(truth, pixels) {
  const marks = {};
  for (const pixel of pixels) (marks[truth[pixel]] ??= new Uint8Array(truth.length))[pixel] = 1;
  return marks;
}

const labelledIn = (truth) => [...truth.keys()].filter((pixel) => truth[pixel]);
const accuracy = (found, truth, pixels) => mean(pixels.map((pixel) => Number(found[pixel] === truth[pixel])));

/** 50 of each class, and 15 of a class that has fewer. */
function draw(truth, pixels, seed) {
  const random = randomFrom(seed);
  const shuffled = pixels
    .map((pixel) => [random(), pixel])
    .sort(([a], [b]) => a - b)
    .map(([, pixel]) => pixel);
  return [...new Set(pixels.map((pixel) => truth[pixel]))].flatMap((name) => {
    const own = shuffled.filter((pixel) => truth[pixel] === name);
    return own.slice(0, own.length < 50 ? 15 : 50);
  });
}

async function fields(title, name, target) {
  const path = `spectral/${name.replace('_', '-')}/${name}`;
  const image = await real(`${path}.hdr`);
  const truth = Array.from((await real(`${path}_gt.png`)).data, (value: number) => (value ? `class ${value}` : ''));
  const labelled = labelledIn(truth);
  async function row(how, target, canBeMarked, isChecked) {
    const accuracies = [];
    let model;
    for (let seed = 1; seed <= 5; seed++) {
      const marked = new Set(draw(truth, labelled.filter(canBeMarked), seed));
      model = await teachOn(image, marksAt(truth, marked));
      const checked = labelled.filter(
        (pixel) => !marked.has(pixel) && isChecked(pixel) && model.classes.classes.includes(truth[pixel]),
      );
      accuracies.push(accuracy(await classesIn(image, model), truth, checked));
    }
    return {
      Taught: `${title}, ${how}`,
      Right: percent(mean(accuracies)),
      Target: target,
      'Model, kB': kilobytes(model),
    };
  }
  // Marks and checked pixels in one patch flatter any method that looks at neighbours. Squares keep most of them apart.
  const isBlack = (pixel) => (((pixel % image.width) >> 4) + ((pixel / image.width) >> 4)) % 2 === 0;
  return [
    await row(
      'marks anywhere',
      target,
      () => true,
      () => true,
    ),
    await row('marks and checks in alternate squares of 16', '', isBlack, (pixel) => !isBlack(pixel)),
  ];
}

async function salamiOf(day) {
  const { data, width, height } = await real(`spectral/salami/annotation_day${day}.png`);
  const names = { '0,255,0': 'fat', '0,0,255': 'meat' };
  const truth = Array.from(
    { length: width * height },
    (_, pixel) => names[data.subarray(3 * pixel, 3 * pixel + 3).join()] ?? '',
  );
  return { day: Number(day), image: await real(`spectral/salami/salami_day${day}.hdr`), truth };
}

async function acrossDays(taught, checked) {
  const model = await teachOn(taught.image, marksAt(taught.truth, labelledIn(taught.truth)));
  const right = accuracy(await classesIn(checked.image, model), checked.truth, labelledIn(checked.truth));
  return {
    Taught: `Salami of day ${taught.day}, checked on day ${checked.day}`,
    Right: percent(right),
    Target: '95%',
    'Model, kB': kilobytes(model),
  };
}

const [young, old] = [await salamiOf('01'), await salamiOf('20')];
printTable('Classes: the labelled pixels that get their class (fields: the mean of five draws of 50 pixels a class)', [
  ...(await fields('Indian Pines', 'indian_pines', '92%')),
  ...(await fields('Salinas-A', 'salinas_a', '99%')),
  await acrossDays(young, old),
  await acrossDays(old, young),
]);

/** The least of a few runs, in milliseconds of the processor. */
async function timeOf(work) {
  let least = Infinity;
  for (let run = 0; run < 8; run++) {
    const before = process.cpuUsage();
    // Reading the regions makes them, as every result does.
    if ((await work()).regions.length === 0) throw new Error('The frame has no regions.');
    const { user, system } = process.cpuUsage(before);
    least = Math.min(least, (user + system) / 1000);
  }
  return least;
}

const cube = await toys(66);
const { labels, regions } = await segment(cube);
const largest = regions.toSorted((a, b) => b.area - a.area).map(({ label }) => label);
const plain = await timeOf(() => segment(cube));
const rows = [];
// A class of several unlike regions needs the surround, which takes longest.
for (const regionsPerClass of [1, 8]) {
  const ranks = labels.map((label) => largest.indexOf(label));
  const markOf = (number) =>
    Uint8Array.from(ranks, (rank) => Number(rank < 5 * regionsPerClass && rank % 5 === number));
  const model = await teachOn(
    cube,
    Object.fromEntries([0, 1, 2, 3, 4].map((number) => [`class ${number}`, markOf(number)])),
  );
  const classed = await timeOf(() => inspect(cube, model));
  rows.push({
    'Regions in a class': regionsPerClass,
    'Uses the surround': model.classes.withSurround ? 'yes' : 'no',
    'No model, ms': plain,
    'Five classes, ms': classed,
    'Ratio (target: 2)': classed / plain,
  });
}
printTable('The time of a frame of 512 × 512 × 66', rows);
