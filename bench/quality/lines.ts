// How well taught models judge the lines of real goods, and simulated cubes. Each is taught on teach/ and measured on check/.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, parse } from 'node:path';
import { inspect, readImage, segment, teach } from 'segline';
import { countMarks, evaluate } from '../../src/grading/evaluation.ts';
import { simulateExample } from '../../src/simulator/examples.ts';
import { dataPath } from '../../test/support/data.ts';
import { paint } from '../../test/support/scenes.ts';
import { archiveOf, newStore, scratch, timed } from '../support/archives.ts';
import { printTable, secondsOf } from '../support/report.ts';
import { find, meanOf } from './real.ts';

const percent = (share) => (share === undefined ? '' : `${(100 * share).toFixed(1)}%`);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

async function mapInTurn(items, work) {
  const results = [];
  for (const item of items) results.push(await work(item));
  return results;
}

const read = (line, part, kind) =>
  mapInTurn(find(`lines/${line}/${part}/${kind}/*`), async (path) => {
    const mark = dataPath('lines', line, part, 'marks/defect', `${parse(path).name}.png`);
    const marks = existsSync(mark) ? { defect: await readImage(mark) } : {};
    return { name: basename(path), kind, image: await readImage(path), marks };
  });

const taughtOn = async (line, kinds) =>
  teach(Object.fromEntries(await mapInTurn(kinds, async (kind) => [kind, await read(line, 'teach', kind)])));

const checksOf = async (line) =>
  (await mapInTurn(['sound', 'faulty', 'empty'], (kind) => read(line, 'check', kind))).flat();

const trialsOf = (frames, model) =>
  mapInTurn(frames, async ({ name, kind, image, marks: { defect } = {} }) => {
    const { labels, regions, verdict, score, objects } = await inspect(image, model);
    const marks = defect && { defect: Uint8Array.from(labels, (_, pixel) => defect.data[pixel * defect.bands]) };
    const large = objects.filter(({ area }) => area > 0.03 * labels.length);
    return {
      input: name,
      truth: kind,
      image,
      verdict,
      score,
      objects,
      large,
      marks: marks && countMarks(labels, regions, marks),
    };
  });

function rowOf(line, taught, target, trials) {
  const { auroc, caught, falseRejects, defects } = evaluate(trials);
  return {
    Line: line,
    'Taught on': taught,
    AUROC: auroc.toFixed(3),
    Caught: percent(caught.share),
    'False rejects': `${percent(falseRejects.share)} of ${falseRejects.of}`,
    'A defect on the mark': percent(defects?.onMark.share),
    Target: target,
  };
}

const moved = ({ data, bands }, width, height, pixelOf) =>
  paint(width, height, bands, (x, y, band) => data[pixelOf(x, y) * bands + band], data.constructor);
const turned = (image) => moved(image, image.height, image.width, (x, y) => (image.height - 1 - x) * image.width + y);
const mirrored = (image) => moved(image, image.width, image.height, (x, y) => (y + 1) * image.width - 1 - x);

/** The share of lemons that keep their verdict when four pictures, each of a whole lemon, are joined into one frame. */
async function sameAmongOthers(trials, model) {
  const whole = trials.filter(({ objects }) => objects.length === 1 && !objects[0].touchesEdge);
  const count = whole.length >> 2;
  const same = await mapInTurn(
    times(count, (index) => times(4, (corner) => whole[index + corner * count])),
    async (four) => {
      const { width, height } = four[0].image;
      const cornerOf = (x, y) => Math.floor(x / width) + 2 * Math.floor(y / height);
      const valueAt = (x, y, band) => four[cornerOf(x, y)].image.data[3 * ((y % height) * width + (x % width)) + band];
      const { objects } = await inspect(paint(2 * width, 2 * height, 3, valueAt), model);
      return four.map(({ verdict }, corner) => {
        const there = objects.filter(({ centroid }) => cornerOf(centroid.x, centroid.y) === corner);
        return there.length > 0 && there.some((object) => object.verdict === 'reject') === (verdict === 'reject');
      });
    },
  );
  return meanOf(same.flat(), Boolean);
}

const sameAfter = async (change, trials, model) =>
  meanOf(
    await mapInTurn(trials, async ({ image, verdict }) => (await inspect(change(image), model)).verdict === verdict),
    Boolean,
  );

const measure = (what, target, measured) => ({ Measure: what, Target: target, Measured: measured });

/** The best of a few turns each, so that neither pays for compiling. */
async function ratioOf(work, base, turns) {
  const pairs = await mapInTurn(
    times(turns, () => 0),
    async () => [await secondsOf(work), await secondsOf(base)],
  );
  return (Math.min(...pairs.map(([ours]) => ours)) / Math.min(...pairs.map(([, theirs]) => theirs))).toFixed(2);
}

/** Each gives rows of verdicts, and of other measures. */
const parts = {
  async lemons() {
    const [frames, model] = [await checksOf('lemons'), await taughtOn('lemons', ['sound', 'empty'])];
    const trials = await trialsOf(frames, model);
    const [fruit, empty] = [
      trials.filter(({ truth }) => truth !== 'empty'),
      trials.filter(({ truth }) => truth === 'empty'),
    ];
    const some = fruit.filter((_, index) => index % 2 === 0);
    return [
      rowOf('lemons', 'sound, empty', '0.98; 90% at 8%', trials),
      rowOf(
        'lemons',
        'and faulty',
        '0.99',
        await trialsOf(frames, await taughtOn('lemons', ['sound', 'empty', 'faulty'])),
      ),
      measure(
        'Lemon frames with one object over 3% of the frame',
        '97%',
        percent(meanOf(fruit, ({ large }) => large.length === 1)),
      ),
      measure('Empty frames with none', '97%', percent(meanOf(empty, ({ large }) => large.length === 0))),
      measure('The same verdict after a quarter turn', '97%', percent(await sameAfter(turned, some, model))),
      measure('After a mirroring', '97%', percent(await sameAfter(mirrored, some, model))),
      measure('Among three other lemons', '97%', percent(await sameAmongOthers(fruit, model))),
    ];
  },

  paper: () =>
    mapInTurn(['paper-bdp01', 'paper-brg02', 'paper-flr01', 'paper-fvn02'], async (line) =>
      rowOf(
        line,
        'sound',
        '0.999; 90% on the mark',
        await trialsOf(await checksOf(line), await taughtOn(line, ['sound'])),
      ),
    ),

  async tiles() {
    const frames = await checksOf('tiles');
    return [
      rowOf('tiles', 'sound', '0.85', await trialsOf(frames, await taughtOn('tiles', ['sound']))),
      rowOf(
        'tiles',
        'and faulty, with marks',
        '',
        await trialsOf(frames, await taughtOn('tiles', ['sound', 'faulty'])),
      ),
    ];
  },

  async cubes() {
    const cube = (kind, index) => {
      // Each patch is in other bands, from 560 nm up: below that, an orange returns too little light to lose any.
      const bands = times(3, (band) => 16 + ((7 * index) % 48) + band);
      const options = { width: 160, height: 160, bands: 66, index, patch: { area: 0.003, darker: 0.15, bands } };
      return { name: `${kind}-${index}`, kind, image: simulateExample(kind, options).image };
    };
    const model = await teach({
      sound: times(30, (index) => cube('sound', index)),
      empty: times(5, (index) => cube('empty', 100 + index)),
    });
    const frames = times(100, (index) => cube(index % 2 ? 'faulty' : 'sound', 200 + index));
    return [
      rowOf('simulated cubes, a patch in 3 of 66 bands', 'sound, empty', '95% at 8%', await trialsOf(frames, model)),
    ];
  },

  async time() {
    const [sound, empty] = [await read('lemons', 'teach', 'sound'), await read('lemons', 'teach', 'empty')];
    const hundred = [...sound, ...(await read('lemons', 'check', 'sound')).slice(0, 100 - sound.length)];
    const segmentAll = (frames) => () => mapInTurn(frames, async ({ image }) => (await segment(image)).regions);
    let model;
    const teaching = await ratioOf(
      async () => (model = await teach({ sound: hundred, empty })),
      segmentAll(hundred),
      2,
    );
    const rows = [
      measure('Teaching on 100 lemons, as times segmenting them', 'under 20', teaching),
      measure("The model's size", 'under 2 MB', `${Math.round(JSON.stringify(model).length / 1000)} kB`),
    ];
    const modelFile = join(scratch, 'lemons.json');
    writeFileSync(modelFile, JSON.stringify(model));
    for (const kind of ['sound', 'faulty']) {
      const paths = find(`lines/lemons/teach/${kind}/*`).slice(0, 20);
      const frames = await mapInTurn(paths, async (path) => ({ image: await readImage(path) }));
      const inspectAll = () => mapInTurn(frames, ({ image }) => inspect(image, model));
      const archive = archiveOf(
        find(`lines/lemons/check/${kind}/*`).map((path) => readFileSync(path)),
        600,
        'jpg',
      );
      const runAll =
        (...words) =>
        () =>
          timed(['run', archive, '--out', newStore(), ...words]);
      rows.push(
        measure(
          `\`run\` on 600 ${kind} lemons, with a model against without`,
          'at most 1.5',
          await ratioOf(runAll('--model', modelFile), runAll(), 2),
        ),
        measure(
          'The same in memory: `inspect` against `segment`',
          '',
          await ratioOf(inspectAll, segmentAll(frames), 25),
        ),
      );
    }
    return rows;
  },
};

/** `names` are of `parts`. */
export async function reportLines(names = Object.keys(parts)) {
  const rows = (await mapInTurn(names, (name) => parts[name]())).flat();
  const [verdicts, others] = [rows.filter((row) => row.Line), rows.filter((row) => row.Measure)];
  if (verdicts.length > 0) printTable('Verdicts, asked for 5% false rejects', verdicts);
  if (others.length > 0) printTable('Objects, steadiness and time', others);
}
