// `segline run` as a whole, from its start to its end: against a Python script on the same cores, and against bare Node.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { bin } from '../test/support/cli.ts';
import { dataPath, hasData } from '../test/support/data.ts';
import { archiveOf, newStore, simulatedFrames, timed } from './support/archives.ts';
import { pythonSeconds } from './support/peers.ts';
import { median, printTable } from './support/report.ts';

const count = 200;

function secondsOf(work: () => unknown): number {
  const started = performance.now();
  work();
  return (performance.now() - started) / 1000;
}

const small = archiveOf(await simulatedFrames(128, 1), 1);
const starts = { bare: [], help: [], run: [] };
for (let round = 0; round < 15; round++) {
  const commands = { bare: ['-e', '0'], help: [bin, '--help'], run: [bin, 'run', small, '--out', newStore()] };
  for (const [name, words] of Object.entries(commands))
    starts[name].push(secondsOf(() => execFileSync(process.execPath, words)));
}
const start = (command: string, times: number[], target: string) => ({
  command,
  ms: Math.round(1000 * median(times)),
  'times node -e 0': median(times) / median(starts.bare),
  target,
});
printTable('Start-up, the median of 15', [
  start('segline --help', starts.help, 'at most 3'),
  start('segline run, one image of 128 × 128', starts.run, 'at most 10'),
]);

const archives = { 'simulated oranges, 512 × 512 PNG': archiveOf(await simulatedFrames(512), count) };
if (hasData) {
  const names = readdirSync(dataPath('bsds500/train')).filter((name) => name.endsWith('.jpg'));
  const photographs = names.map((name) => readFileSync(dataPath('bsds500/train', name)));
  archives['photographs, 481 × 321 JPEG'] = archiveOf(photographs, count, 'jpg');
}
const rows = [];
for (const [frames, folder] of Object.entries(archives)) {
  let [ours, theirs] = [0, 0];
  for (let round = 0; round < 2; round++) {
    ours = Math.max(ours, count / (await timed(['run', folder, '--out', newStore()])).seconds);
    theirs = Math.max(theirs, count / pythonSeconds(folder, newStore()));
  }
  rows.push({ frames, 'segline, frames/s': ours, 'Python and OpenCV': theirs, ratio: ours / theirs, target: '2' });
}
printTable(`${count} frames on ${availableParallelism()} cores, the better of two rounds`, rows);
