// What judging costs on real lines, through each interface, against a Python script that only segments.
import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { inspect, readImage, segment } from 'segline';
import { globSync } from 'tinyglobby';
import { dataPath, hasData } from '../../test/support/data.ts';
import { archiveOf, newStore, scratch, timed } from '../support/archives.ts';
import { pythonSeconds } from '../support/peers.ts';
import { median, printTable } from '../support/report.ts';
import { cores, interfaces, stagesIn } from './through.ts';

const frameCounts = hasData ? { lemons: 150, 'paper-bdp01': 600 } : {};

async function medianMs(files: Buffer[], work): Promise<number> {
  const times = [];
  for (const file of files) {
    const image = await readImage(file);
    const started = performance.now();
    await work(image);
    times.push(performance.now() - started);
  }
  return median(times);
}

const [library, rates, stages] = [[], [], []];
for (const [line, count] of Object.entries(frameCounts)) {
  const modelFile = join(scratch, `${line}.json`);
  const teaching = await timed(['teach', dataPath('lines', line, 'teach'), '--model', modelFile]);
  const model = JSON.parse(readFileSync(modelFile, 'utf8'));
  const paths = globSync('{sound,faulty}/*', { cwd: dataPath('lines', line, 'check'), absolute: true }).sort();
  const files = paths.map((path) => readFileSync(path));

  const some = files.filter((_, index) => index % Math.ceil(files.length / 50) === 0);
  const [segmentMs, inspectMs] = [
    await medianMs(some, segment),
    await medianMs(some, (image) => inspect(image, model)),
  ];
  library.push({
    line,
    'teach, s': teaching.seconds,
    segment: segmentMs,
    inspect: inspectMs,
    ratio: inspectMs / segmentMs,
  });

  const archive = archiveOf(files, count, extname(paths[0]).slice(1));
  const peerSeconds = pythonSeconds(archive, newStore());
  const row = { line, frames: count, 'Python, frames/s': count / peerSeconds };
  row['run, no model'] = peerSeconds / (await interfaces.run(archive, newStore(), []));
  for (const [through, secondsOf] of Object.entries(interfaces)) {
    const out = newStore();
    row[through] = peerSeconds / (await secondsOf(archive, out, ['--model', modelFile]));
    if (through === 'run') stages.push({ line, ...stagesIn(out) });
  }
  rates.push(row);
}
printTable('The library on one thread: the median, in ms', library);
printTable(`With a model: times Python's frames a second, on ${cores} cores`, rates);
printTable("A frame's stages in `run --model`: the median, in ms", stages);
