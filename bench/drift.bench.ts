// Whether the shipped alerts name a failing camera before it costs fruit. Real lemons are judged minute by minute as the
// camera worsens, their outcomes go through the real metrics, and promtool evaluates the real rules on those.
import { spawnSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Registry } from 'prom-client';
import { stringify } from 'yaml';
import { inspect, readImage, teach } from '../src/index.ts';
import { summariseResult } from '../src/shared/contracts/result-files.ts';
import { createFrameMetrics } from '../src/shared/service/metrics.ts';
import { dataPath, hasData } from '../test/support/data.ts';
import { scratch } from './support/archives.ts';
import { printTable } from './support/report.ts';

if (!hasData) process.exit(0);

const line = process.env.LINE ?? 'lemons';
const framesEach = Number(process.env.FRAMES ?? 100);
const calmMinutes = 20;
const longestMinutes = 80;
// Judging every minute's frames would take four times as long. Each step stands for the minutes up to the next.
const stepMinutes = 4;

function read(part: string, kind: string, most = Number.POSITIVE_INFINITY) {
  const folder = dataPath('lines', line, part, kind);
  const names = readdirSync(folder).filter((name) => /\.(jpg|png)$/.test(name));
  const spread = names.filter((_, at) => at % Math.max(1, Math.floor(names.length / most)) === 0);
  return Promise.all(spread.map((name) => readImage(join(folder, name))));
}

const hasBelt = readdirSync(dataPath('lines', line, 'teach')).includes('empty');
const model = await teach({ sound: await read('teach', 'sound'), empty: hasBelt ? await read('teach', 'empty') : [] });
const [sound, faulty] = await Promise.all(['sound', 'faulty'].map((kind) => read('check', kind, framesEach)));
const empty = hasBelt ? await read('check', 'empty', framesEach) : [];

const toned = (tone: (level: number) => number) => (image) => ({
  ...image,
  data: image.data.map((level) => Math.round(tone(level))),
});
/** For each minute: the frames that the camera gives. */
const courses = {
  'Lamps dim by 1% a minute': (minute) => sound.map(toned((level) => level * (1 - minute / 100))),
  // Fog scatters a share of the light evenly over the picture.
  'The lens fogs by 1% a minute': (minute) => sound.map(toned((level) => level + (minute / 100) * (200 - level))),
  'A lot that is all faulty': () => faulty,
  ...(hasBelt && { 'An idle belt': () => empty }),
};

async function judge(images) {
  const results = [];
  for (const image of images) results.push({ ...(await inspect(image, model)), status: 'accepted' });
  return results;
}
const rejectsIn = (results) => results.filter(({ verdict }) => verdict === 'reject').length / results.length;

/** A scrape at the end of each minute, as promtool's series. */
async function seriesOf(minutes) {
  const registry = new Registry();
  const observe = createFrameMetrics(registry, line);
  const series = new Map<string, string[]>();
  for (const [minute, results] of minutes.entries()) {
    for (const result of results) {
      const time = new Date().toISOString();
      observe(
        { line, kind: 'live', frame: { receivedAt: time } },
        summariseResult({ ...result, finishedAt: time }),
        result,
      );
    }
    for (const [, name, value] of (await registry.metrics()).matchAll(/^(\w.*) (\S+)$/gm)) {
      series.set(name, [...(series.get(name) ?? Array(minute).fill('_')), value]);
    }
  }
  return Array.from(series, ([name, values]) => ({ series: name, values: values.join(' ') }));
}

/** By name, the first minute at which each alert fires. promtool prints a query's answer only where it is unexpected. */
async function firstAlerts(minutes): Promise<Map<string, number>> {
  const expr = 'min by (alertname) (min_over_time(timestamp(ALERTS{alertstate="firing"})[3h:15s])) / 60';
  const query = { expr, eval_time: `${minutes.length - 1}m`, exp_samples: [] };
  const tests = [{ interval: '1m', input_series: await seriesOf(minutes), promql_expr_test: [query] }];
  const file = join(scratch, 'drift.yml');
  writeFileSync(
    file,
    stringify({ rule_files: [resolve('deploy/prometheus/alerts.yml')], evaluation_interval: '15s', tests }),
  );
  const { status, stdout, stderr } = spawnSync('promtool', ['test', 'rules', file], { encoding: 'utf8' });
  const found = [...`${stdout}${stderr}`.matchAll(/alertname="(\w+)"\} ([\d.E+-]+)/g)];
  if (status !== 0 && found.length === 0) throw new Error(`promtool failed: ${stdout}${stderr}`);
  return new Map(found.map(([, name, minute]) => [name, Number(minute) - calmMinutes]));
}

const calm = await judge(sound);
const rows = [];
for (const [course, framesAt] of Object.entries(courses)) {
  const isLot = [faulty, empty].includes(framesAt(0));
  const minutes = Array(calmMinutes + 1).fill(calm);
  let doubledAt: number | undefined;
  for (let minute = 1; minute <= Math.min(longestMinutes, (doubledAt ?? longestMinutes) + 3); minute++) {
    minutes.push((isLot ? minute > 1 : minute % stepMinutes > 0) ? minutes.at(-1) : await judge(framesAt(minute)));
    if (!isLot && rejectsIn(minutes.at(-1)) >= 2 * (rejectsIn(calm) || 1 / calm.length)) doubledAt ??= minute;
  }
  const alerts = [...(await firstAlerts(minutes))].sort((a, b) => a[1] - b[1]);
  const firstAt = Math.ceil(alerts[0]?.[1] ?? 0);
  rows.push({
    course,
    'false rejects double at minute': isLot ? '' : (doubledAt ?? `over ${longestMinutes}`),
    'rejects at the first alert': rejectsIn(minutes[calmMinutes + firstAt]),
    'alerts, by minute': alerts.map(([name, minute]) => `${name} ${minute}`).join(', '),
  });
}
printTable(
  `${line}: ${sound.length} frames a minute, and ${(100 * rejectsIn(calm)).toFixed(1)}% false rejects when calm`,
  rows,
);
