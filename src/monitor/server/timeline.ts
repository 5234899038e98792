import type { Entry } from '../../runs/record/run-index.ts';
import { quantile } from '../../runs/reports/activity.ts';
import { cameraOf } from '../../runs/reports/symptoms.ts';
import { cameraFigures } from '../../shared/contracts/camera.ts';
import { hasResult, type ResultSummary } from '../../shared/contracts/result.ts';
import type { Series, Timeline, VerdictTimeline } from './api.ts';
import { countObjects } from './grading.ts';
import type { Row } from './watched-run.ts';

const stepsMs = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600].map((seconds) => seconds * 1000);
const mostSteps = 64;
const fewestSteps = 8;
const framesInAStep = 4;
// A share of fewer objects than this is mostly chance.
const objectsInAShare = 50;

const rounded = (value?: number) => (value === undefined ? null : Number(value.toPrecision(4)));

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const resultsOf = (entries: Entry[]) => entries.map(({ outcome }) => outcome).filter(hasResult);
// The published regions' own S falls with each defect that is cut out, so discarding and the alerts go by the peak too.
const criteriaOf = (entries: Entry[]) => resultsOf(entries).map(({ peakS }) => peakS);

interface TimelineOptions {
  to: number;
  /** Less is shown of a run that is younger, down to `shortestMs`. */
  rangeMs: number;
  shortestMs?: number;
  /** Set for a run with verdicts. */
  grades?: string[];
  /** What its verdicts are counted by, where that is not its frames. */
  goods?: Map<string, Row>;
}

/** Each share is of its step's objects, and of as many steps around it as make enough of them. */
function verdictsOf(steps: Entry[][], grades: string[], since: number): VerdictTimeline {
  const counted = steps.map(countObjects);
  const wholes = counted.map(({ objects }) => objects);
  const sharesOf = (parts: number[]): Series =>
    wholes.map((own, index) => {
      const near = (counts: number[], reach: number) =>
        sum(counts.slice(Math.max(0, index - reach), index + reach + 1));
      let reach = 0;
      while (near(wholes, reach) < objectsInAShare && reach < steps.length) reach++;
      return own > 0 ? rounded(near(parts, reach) / near(wholes, reach)) : null;
    });
  const results = steps.map(resultsOf);
  const rejects = counted.map((counts) => counts.rejects);
  function gradeOverTime(grade: string) {
    const countIn = ({ gradeCounts = {} }: ResultSummary) =>
      Object.hasOwn(gradeCounts, grade) ? (gradeCounts[grade] as number) : 0;
    const parts = results.map((some) => sum(some.map(countIn)));
    return { count: sum(parts), shares: sharesOf(parts) };
  }
  const scores = results.map((some) =>
    some.flatMap(({ score, objectCount }) => (objectCount ? (score as number) : [])),
  );
  return {
    since,
    total: { objects: sum(wholes), rejects: sum(rejects) },
    rejectShare: sharesOf(rejects),
    grades: grades.map(gradeOverTime),
    medianScore: scores.map((values) => rounded(quantile(values, 0.5))),
    highScore: scores.map((values) => rounded(quantile(values, 1))),
  };
}

function cameraOver(steps: Entry[][]): Timeline['camera'] {
  const medians = steps.map((entries) => cameraOf(entries, 1));
  if (!medians.some(Boolean)) return undefined;
  const series = cameraFigures.map((figure) => [figure, medians.map((ratios) => rounded(ratios?.[figure]))]);
  return Object.fromEntries(series) as Timeline['camera'];
}

const isCurrent = ({ origin }: Row) => origin !== 'earlier';

export function timelineOf(rows: Map<string, Row>, options: TimelineOptions): Timeline {
  const { to, rangeMs, shortestMs = 60_000, grades, goods = rows } = options;
  let startedAt = to;
  let frames = 0;
  for (const { receivedAt, finishedAt } of rows.values()) {
    startedAt = Math.min(startedAt, receivedAt);
    if (Number.isFinite(finishedAt) && finishedAt > to - rangeMs) frames++;
  }
  const span = Math.min(rangeMs, Math.max(shortestMs, to - startedAt));
  // Steps that hold a frame or none would turn a slow line's charts into combs.
  const wanted = Math.max(fewestSteps, Math.min(mostSteps, frames / framesInAStep));
  const step =
    stepsMs.find((length) => span / length <= wanted && length >= shortestMs / 32) ?? Math.ceil(span / wanted);
  // Steps lie at fixed times, so that the charts only scroll. The last takes in what is left, lest it be a noisy sliver.
  const from = Math.floor((to - span) / step) * step;
  const count = Math.floor((to - from) / step);
  const steps = Array.from({ length: count }, (_, index) => ({
    start: from + index * step,
    end: index === count - 1 ? to : from + (index + 1) * step,
    arrived: 0,
    latencies: [] as number[],
    entries: [] as Row[],
    goods: [] as Row[],
  }));
  const stepAt = (time: number) =>
    time < to ? steps[Math.min(count - 1, Math.floor((time - from) / step))] : undefined;

  let backlog = 0;
  for (const row of rows.values()) {
    const { receivedAt, finishedAt } = row;
    if (finishedAt < from) continue;
    const [first, last] = [stepAt(receivedAt), stepAt(finishedAt)];
    if (first) first.arrived++;
    else if (receivedAt < from) backlog++;
    last?.latencies.push((finishedAt - receivedAt) / 1000);
    last?.entries.push(row);
  }
  for (const row of goods.values())
    if (row.finishedAt >= from && isCurrent(row)) stepAt(row.finishedAt)?.goods.push(row);

  const series = (valueOf: (step: (typeof steps)[number]) => number | undefined) =>
    steps.map((step) => (step.end <= startedAt ? null : rounded(valueOf(step))));
  return {
    times: steps.map(({ end }) => end),
    arrived: series(({ arrived, start, end }) => (1000 * arrived) / (end - start)),
    finished: series(({ latencies, start, end }) => (1000 * latencies.length) / (end - start)),
    medianLatency: series(({ latencies }) => quantile(latencies, 0.5)),
    slowLatency: series(({ latencies }) => quantile(latencies, 0.95)),
    backlog: steps.map(({ arrived, latencies, end }) =>
      end <= startedAt ? null : (backlog += arrived - latencies.length),
    ),
    medianPeakS: series(({ entries }) => quantile(criteriaOf(entries), 0.5)),
    lowestPeakS: series(({ entries }) => quantile(criteriaOf(entries), 0)),
    camera: cameraOver(steps.map(({ entries }) => entries.filter(isCurrent))),
    verdicts:
      grades &&
      verdictsOf(
        steps.map((each) => each.goods),
        grades,
        Math.max(from, startedAt),
      ),
  };
}
