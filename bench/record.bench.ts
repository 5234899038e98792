// Months of a line's record: the time and memory of status, export and totals. It makes the record, and deletes it.
// PART=status,hour runs those parts alone.
// FRAMES=10000000 is the full size, which takes 7 GB of disk. LAYOUT=archive lists every frame before any outcome.
import { openRun } from '../src/runs/record/run-file.ts';
import { openStore } from '../src/shared/storage/stores/open.ts';
import { startSegline } from '../test/support/cli.ts';
import { archiveInputs, recipe } from '../test/support/monitor.ts';
import { chunkWriter, iso } from '../test/support/records.ts';
import { cpuMs, newStore, peakMegabytes } from './support/archives.ts';
import { printTable } from './support/report.ts';

const count = Number(process.env.FRAMES ?? 500_000);
const isArchive = process.env.LAYOUT === 'archive';
const msPerFrame = 100;
const framesPerHour = 3_600_000 / msPerFrame;
const measures = { width: 512, height: 512, bands: 3, fullScale: 255, regionCount: 23, S: 0.6123456, Si: 0.2123456 };
const moreMeasures = { Se: 0.3123456, peakS: 0.6234567, borsotti: 0.0123456, salientCount: 1, salientArea: 140 };
const objectSums = { area: 41_234, length: 261.53, width: 201.27, defectCount: 1, defectArea: 140 };

const endingOf = (verdict: string) => {
  const counts = { objectCount: 1, rejectCount: Number(verdict === 'reject'), wholeCount: 1, objectSums };
  return JSON.stringify({ ...measures, ...moreMeasures, verdict, score: 0.4321, ...counts }).slice(1);
};
const endings = { pass: endingOf('pass'), reject: endingOf('reject') };
const origin = isArchive ? '"listing":"all"' : '"isLive":true';
const hex = (value: number) => (value >>> 0).toString(16).padStart(8, '0');

/** As text, since making ten million of them by `JSON.stringify` takes minutes. */
function linesOf(number: number, time: number): [listed: string, outcome: string] {
  const [id, name, at] = [`f${hex(Math.imul(number, 0x9e3779b1))}${hex(number)}`, `frame-${number}.png`, iso(time)];
  const place = `"input":"/mnt/camera/${name}","name":"${name}"`;
  const files = `"files":[{"address":"/mnt/camera/${name}","version":"412345-${number}"}]`;
  const tags = `"tags":{"lot":"${Math.floor(number / 10_000)}"}`;
  return [
    `{"listed":{"id":"${id}",${place},${files},${tags},"receivedAt":"${at}"},${origin}}`,
    `{"outcome":{"id":"${id}","status":"accepted","finishedAt":"${at}",${endings[number % 20 === 0 ? 'reject' : 'pass']}}`,
  ];
}

/** The last hour has a chunk for each frame, as a feed writes it. Earlier chunks hold 1,000 lines, to spare inodes. */
async function makeRecord(frames: number) {
  const out = newStore();
  const origins = isArchive ? { inputs: archiveInputs } : { feeds: ['/mnt/camera'] };
  const write = chunkWriter(await openRun(await openStore(out), 'line', recipe, origins));
  const start = Date.now() - frames * msPerFrame;
  const timeOf = (number: number) => start + number * msPerFrame;
  const part = (from: number, size: number) =>
    Array.from({ length: Math.min(size, frames - from) }, (_, at) => linesOf(from + at, timeOf(from + at)));
  if (isArchive) {
    const thousand = (from: number, kind: 0 | 1) => part(from, 1000).map((lines) => lines[kind]);
    for (let from = 0; from < frames; from += 1000) write(start, thousand(from, 0));
    write(start, [{ listedAll: 'all' }]);
    for (let from = 0; from < frames; from += 1000) write(timeOf(from + 1000), thousand(from, 1));
  } else {
    for (let from = 0, size = 0; from < frames; from += size) {
      size = frames - from > framesPerHour ? 500 : 1;
      write(timeOf(from + size), part(from, size).flat());
    }
  }
  return { out, lastHour: iso(timeOf(frames - framesPerHour)) };
}

/** Counts what the command prints, and keeps only its start. */
async function measure(out: string, words: string) {
  const started = performance.now();
  const command = startSegline([...words.split(' '), '--out', out]);
  const found = { lines: 0, start: '', megabytes: 0, cpuSeconds: 0 };
  function sample() {
    found.megabytes = Math.max(found.megabytes, peakMegabytes(command.child.pid));
    found.cpuSeconds = Math.max(found.cpuSeconds, cpuMs(command.child.pid) / 1000);
  }
  command.child.stdout.removeAllListeners('data').on('data', (text: string) => {
    found.start ||= text;
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) found.lines++;
  });
  const sampler = setInterval(sample, 50);
  const { status, stderr } = await command.ended;
  clearInterval(sampler);
  if (status !== 0) throw new Error(`segline ${words} failed:\n${stderr}`);
  return { ...found, seconds: (performance.now() - started) / 1000 };
}

const rows = [];
async function row(what: string, out: string, words: string, target: string, isRight: (found) => boolean) {
  const found = await measure(out, words);
  if (!isRight(found)) throw new Error(`segline ${words} printed ${found.lines} lines: ${found.start.slice(0, 300)}`);
  rows.push({ what, seconds: found.seconds, 'CPU seconds': found.cpuSeconds, MB: Math.round(found.megabytes), target });
}

const { out, lastHour } = await makeRecord(count);
const hasLines = (wanted: number) => (found) => found.lines === wanted + 1;
const parts = {
  status: () =>
    row('status', out, 'runs status line --json', 'under 300 MB', ({ start }) => JSON.parse(start).accepted === count),
  hour: () =>
    row(
      "the last hour's export",
      out,
      `export line --since ${lastHour}`,
      'under 300 MB and 5 s',
      hasLines(framesPerHour),
    ),
  whole: () => row('the whole export', out, 'export line', 'bounded memory', hasLines(count)),
  async totals() {
    const lots = (frames: number) => hasLines(Math.ceil(frames / 10_000));
    await row(
      'totals by lot, of a tenth',
      (await makeRecord(count / 10)).out,
      'export line --by lot',
      '',
      lots(count / 10),
    );
    await row('totals by lot', out, 'export line --by lot', 'at most 12 times as long', lots(count));
  },
};
for (const name of process.env.PART?.split(',') ?? Object.keys(parts)) await parts[name]();
printTable(`A record of ${count} frames, as ${isArchive ? 'an archive' : 'a feed'} writes it`, rows);
