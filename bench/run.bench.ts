// `segline run` as a whole, from its start to its end: against a Python script on the same cores, and against bare Node.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { globSync } from 'tinyglobby';
import { bin } from '../test/support/cli.ts';
import { dataPath, hasData } from '../test/support/data.ts';
import { archiveOf, newStore, simulatedFrames, timed } from './support/archives.ts';
import { pythonSeconds } from './support/peers.ts';
import { median, printTable, secondsOf } from './support/report.ts';

const small = archiveOf(await simulatedFrames(128, 1), 1);
const starts = { bare: [], help: [], run: [] };
for (let round = 0; round < 9; round++) {
  const commands = { bare: ['-e', '0'], help: [bin, '--help'], run: [bin, 'run', small, '--out', newStore()] };
  for (const [name, words] of Object.entries(commands))
    starts[name].push(await secondsOf(() => execFileSync(process.execPath, words)));
}
const start = (command: string, times: number[], target: string) => ({
  command,
  ms: Math.round(1000 * median(times)),
  'times node -e 0': median(times) / median(starts.bare),
  target,
});
printTable('Start-up, the median of 9', [
  start('segline --help', starts.help, 'at most 3'),
  start('segline run, one image of 128 × 128', starts.run, 'at most 10'),
]);

const real = (pattern: string) =>
  globSync(pattern, { cwd: dataPath('lines'), absolute: true })
    .sort()
    .map((path) => readFileSync(path));
// Each takes the script several seconds, so that neither side's start-up decides.
const archives = [
  ...(hasData
    ? [
        { frames: 'paper, 128 × 128 PNG', files: real('paper-*/*/{sound,faulty}/*.png'), count: 2000, target: '1.2' },
        { frames: 'lemons, 300 × 300 JPEG', files: real('lemons/*/*/*.jpg'), count: 560, type: 'jpg', target: '3' },
      ]
    : []),
  { frames: 'simulated oranges, 512 × 512 PNG', files: await simulatedFrames(512), count: 200, target: '4' },
];

const rows = [];
for (const { frames, files, count, type, target } of archives) {
  const folder = archiveOf(files, count, type);
  let [ours, theirs] = [0, 0];
  for (let round = 0; round < 2; round++) {
    ours = Math.max(ours, count / (await timed(['run', folder, '--out', newStore()])).seconds);
    theirs = Math.max(theirs, count / pythonSeconds(folder, newStore()));
  }
  rows.push({ frames, count, 'segline, frames/s': ours, 'Python and OpenCV': theirs, ratio: ours / theirs, target });
}
printTable(`On ${availableParallelism()} cores, the better of two rounds`, rows);
