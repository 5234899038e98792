// How well taught models judge the lines of real goods, and simulated cubes. Each is taught on teach/ and measured on check/.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect, readImage, segment, teach } from 'segline';
import { countMarks, evaluate } from '../../src/grading/evaluation.ts';
import { simulateExample } from '../../src/simulator/examples.ts';
import { mapInTurn, readLine } from '../../test/support/lines.ts';
import { paint } from '../../test/support/scenes.ts';
import { archiveOf, newStore, scratch, timed } from '../support/archives.ts';
import { printTable, secondsOf } from '../support/report.ts';
import { changedCamera } from './changed-camera.ts';
import { patchCoreOn } from './patchcore.ts';
import { find, meanOf } from './real.ts';

const percent = (share) => (share === undefined ? '' : `${(100 * share).toFixed(1)}%`);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const read = (line, part, kind) => readLine(readImage, `${line}/${part}/${kind}`);

const taughtOn = async (line, kinds) =>
  teach(Object.fromEntries(await mapInTurn(kinds, async (kind) => [kind, await read(line, 'teach', kind)])));

const checksOf = async (line) =>
  (await mapInTurn(['sound', 'faulty', 'empty'], (kind) => read(line, 'check', kind))).flat();

const trialsOf = (frames, model) =>
  mapInTurn(frames, async ({ name, kind, image, marks: { defect } = {} }) => {
    const { labels, regions, verdict, score, objects, camera } = await inspect(image, model);
    const marks = defect && { defect: Uint8Array.from(labels, (_, pixel) => defect.data[pixel * defect.bands]) };
    const large = objects.filter(({ area }) => area > 0.03 * labels.length);
    return {
      input: name,
      truth: kind,
      image,
      verdict,
      score,
      objects,
      camera,
      large,
      marks: marks && countMarks(labels, regions, marks),
    };
  });

function rowOf(line, taught, target, trials) {
  const { auroc, caught, falseRejects } = evaluate(trials);
  const { defects } = evaluate(trials.filter(({ verdict }) => verdict === 'reject'));
  const scoresOf = (kind) => trials.filter(({ truth }) => truth === kind).map(({ score }) => score);
  const lowestLimit = scoresOf('sound').sort((a, b) => b - a)[falseRejects.count];
  return {
    Line: line,
    'Taught on': taught,
    AUROC: auroc.toFixed(3),
    Caught: percent(caught.share),
    'At the best such limit': percent(meanOf(scoresOf('faulty'), (score) => score > lowestLimit)),
    'False rejects': `${percent(falseRejects.share)} of ${falseRejects.of}`,
    'Caught, and on the mark': percent(defects?.onMark.share),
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

/** A line with no belt. With a second target, it is also taught on its faulty examples. */
async function wholeFrames(line, target, withFaulty) {
  const frames = await checksOf(line);
  const rowFor = async (taught, goal, kinds) =>
    rowOf(line, taught, goal, await trialsOf(frames, await taughtOn(line, kinds)));
  return [
    await rowFor('sound', target, ['sound']),
    ...(withFaulty ? [await rowFor('and faulty', withFaulty, ['sound', 'faulty'])] : []),
  ];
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
      rowOf('lemons', 'sound, empty', '0.99', trials),
      rowOf(
        'lemons',
        'and faulty',
        'no lower',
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

  bottles: () => wholeFrames('bottles', '0.995'),
  cookies: () => wholeFrames('cookies', '0.99'),
  coffee: () => wholeFrames('coffee', '0.80', '0.88'),
  solar: () => wholeFrames('solar-cells', '0.96', 'no lower'),
  tiles: () => wholeFrames('tiles', '0.91', 'no lower'),
  paper: async () =>
    (await mapInTurn(['bdp01', 'brg02', 'flr01', 'fvn02'], (kind) => wholeFrames(`paper-${kind}`, '0.999'))).flat(),

  async camera() {
    const rows = [];
    for (const [line, changes] of Object.entries(changedCamera)) {
      const model = await taughtOn(line, ['sound', 'empty']);
      const [sound, faulty] = await mapInTurn(['sound', 'faulty'], (kind) =>
        readLine(readImage, `${line}/check/${kind}`, line === 'lemons' ? 4 : 1),
      );
      for (const [name, change] of Object.entries(changes)) {
        const [ofSound, ofFaulty] = await mapInTurn([sound, faulty], (frames) =>
          mapInTurn(frames, async ({ image }) => inspect(await change(image), model)),
        );
        const isUnfit = ({ camera }) => !camera.fit;
        const [unfit, rejected] = [
          meanOf(ofSound, isUnfit),
          meanOf(ofSound, (frame) => frame.verdict === 'reject' && !isUnfit(frame)),
        ];
        const passed = meanOf(ofFaulty, ({ verdict }) => verdict === 'pass');
        rows.push(
          measure(
            `${line}, ${name}`,
            '',
            `sound: ${percent(rejected)} rejected, ${percent(unfit)} not fit; faulty: ${percent(passed)} pass`,
          ),
        );
      }
    }
    return rows;
  },

  patchcore: () =>
    patchCoreOn().map(({ line, auroc, caught }) => ({
      Line: line,
      'Taught on': 'sound, by PatchCore',
      AUROC: auroc,
      Caught: '',
      'At the best such limit': caught,
      'False rejects': '5%',
      'Caught, and on the mark': '',
      Target: '',
    })),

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
    const teaching = await secondsOf(async () => (model = await teach({ sound: hundred, empty })));
    const rows = [
      measure('Teaching on 100 lemons, in seconds', 'under 15', teaching.toFixed(1)),
      measure("The model's size", 'under 4 MB', `${Math.round(JSON.stringify(model).length / 1000)} kB`),
    ];
    const modelFile = join(scratch, 'lemons.json');
    writeFileSync(modelFile, JSON.stringify(model));
    for (const kind of ['sound', 'faulty']) {
      const paths = find(`lines/lemons/teach/${kind}/*`).slice(0, 20);
      const frames = await mapInTurn(paths, async (path) => ({ image: await readImage(path) }));
      const inspectAll = () => mapInTurn(frames, ({ image }) => inspect(image, model));
      const archive = archiveOf(
        find(`lines/lemons/check/${kind}/*`).map((path) => readFileSync(path)),
        300,
        'jpg',
      );
      const runAll =
        (...words) =>
        () =>
          timed(['run', archive, '--out', newStore(), ...words]);
      rows.push(
        measure(
          `\`run\` on 300 ${kind} lemons, with a model against without`,
          'at most 1.5',
          await ratioOf(runAll('--model', modelFile), runAll(), 2),
        ),
        measure(
          'The same in memory: `inspect` against `segment`',
          'at most 2',
          await ratioOf(inspectAll, segmentAll(frames), 10),
        ),
      );
    }
    return rows;
  },
};

/** `names` are of `parts`. */
export async function reportLines(names = Object.keys(parts)) {
  const rows = (await mapInTurn(names, (name) => parts[name]())).flat();
  const [verdicts, others] = [
    rows.filter((row) => row.Line).sort((a, b) => a.Line.localeCompare(b.Line)),
    rows.filter((row) => row.Measure),
  ];
  if (verdicts.length > 0) printTable('Verdicts, asked for 5% false rejects', verdicts);
  if (others.length > 0) printTable('Objects, steadiness and time', others);
}
