// The metrics of a process that takes or segments frames. docs/alerts.md lists them.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { cameraFigures } from '../contracts/camera.ts';
import type { Job } from '../contracts/job.ts';
import { hasResult, type Outcome, type Result, stages, statuses } from '../contracts/result.ts';

/** What segmenting one frame took. */
export type Work = Pick<Result, 'timingsMs' | 'mergeCount' | 'objects'>;

/** Told of each frame that this process ended. `work` is absent where nothing was segmented. */
export type FrameObserver = (job: Job, outcome: Outcome, work?: Work) => void;

// Close steps where frames of a few megapixels fall, and wide ones out to a large cube and a night's backlog.
const commonSeconds = [0.01, 0.015, 0.025, 0.04, 0.06, 0.1, 0.15, 0.25, 0.4, 0.6, 1, 1.5, 2.5, 5, 10, 30, 60];
const stageBuckets = [0.0005, 0.001, 0.0025, 0.004, 0.006, ...commonSeconds];
const latencyBuckets = [...commonSeconds, 300, 1800, 7200, 43_200];
const criterionBuckets = Array.from({ length: 20 }, (_, step) => (step + 1) / 20);
// The model's own limit is 1.
const scoreBuckets = [0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 5, 10];
const regionBuckets = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500, 1000, 10_000];
// Around the taught value, which is 1. A median is exact at a bucket's edge, so each bound of an alert is one.
export const cameraBuckets = [
  0.1, 0.3, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 1, 1.02, 1.05, 1.1, 1.15, 1.2, 1.3, 1.5, 2, 4,
];
const cameraChecks = ['lens', 'lamps', 'focus', 'belt', 'camera'];

/** A registry that starts with the process's own figures. */
export function createRegistry(): Registry {
  const register = new Registry();
  // The default of 10 ms would wake an idle process a hundred times a second.
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 200 });
  // These are gauges with the names of counters, which promtool refuses.
  for (const kind of ['handles', 'requests', 'resources']) register.removeSingleMetric(`nodejs_active_${kind}_total`);
  return register;
}

/** Defines metrics in `registry`, under the prefix `segline_`. */
export function metricsIn(registry: Registry) {
  const common = (name: string, help: string, labelNames: string[]) => ({
    name: `segline_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  return {
    counter: (name: string, help: string, labels: string[] = [], collect?: (this: Counter) => void) =>
      new Counter({ ...common(name, help, labels), collect }),
    gauge: (name: string, help: string, labels: string[] = [], collect?: (this: Gauge) => void | Promise<void>) =>
      new Gauge({ ...common(name, help, labels), collect }),
    histogram: (name: string, help: string, labels: string[], buckets: number[]) =>
      new Histogram({ ...common(name, help, labels), buckets }),
  };
}

/** A line's series start at zero with `startAtZero`, which `firstLine` gets at once, or else with its first frame. */
export function createFrameMetrics(registry: Registry, firstLine = 'default') {
  const { counter, histogram } = metricsIn(registry);
  const frames = counter('frames_total', 'Frames that reached an outcome.', ['line', 'kind', 'status']);
  const salient = counter('salient_frames_total', 'Frames with a salient region.', ['line']);
  const pixels = counter('pixels_total', 'Pixels segmented.');
  const merges = counter('merges_total', 'Merges of two regions.');
  const stageTime = histogram('stage_seconds', "A frame's time in each stage.", ['stage'], stageBuckets);
  const latency = histogram('frame_latency_seconds', 'From receipt to outcome.', ['line', 'kind'], latencyBuckets);
  const criterion = histogram('criterion', "A frame's peakS.", ['line'], criterionBuckets);
  const regions = histogram('regions', 'Regions in a frame.', ['line'], regionBuckets);
  const objects = counter('objects_total', 'Objects that a model passed or rejected.', ['line', 'verdict', 'grade']);
  const score = histogram('score', 'The score of a frame that holds an object.', ['line'], scoreBuckets);
  const verdicts = counter('verdicts_total', 'Frames that a model judged.', ['line', 'verdict']);
  const camera = histogram('camera_ratio', 'Ratios to the taught pictures.', ['line', 'kind', 'figure'], cameraBuckets);
  const unfit = counter('unfit_frames_total', 'Frames that could not be judged.', ['line', 'kind', 'check']);

  const lines = new Set<string>();
  function startAtZero(line: string): void {
    if (lines.has(line)) return;
    lines.add(line);
    for (const kind of ['live', 'archive']) {
      for (const status of statuses) frames.inc({ line, kind, status }, 0);
      latency.zero({ line, kind });
    }
    salient.inc({ line }, 0);
    for (const verdict of ['pass', 'reject']) objects.inc({ line, verdict, grade: '' }, 0);
    for (const verdict of ['pass', 'reject', 'empty', 'partial']) verdicts.inc({ line, verdict }, 0);
    for (const check of cameraChecks) unfit.inc({ line, kind: 'live', check }, 0);
    score.zero({ line });
    criterion.zero({ line });
    regions.zero({ line });
  }
  startAtZero(firstLine);
  for (const stage of stages) stageTime.zero({ stage });

  const observe: FrameObserver = ({ line, kind, frame }, outcome, work) => {
    startAtZero(line);
    frames.inc({ line, kind, status: outcome.status });
    latency.observe({ line, kind }, Math.max(0, Date.parse(outcome.finishedAt) - Date.parse(frame.receivedAt)) / 1000);
    if (!work || !hasResult(outcome)) return;
    if (outcome.salientCount > 0) salient.inc({ line });
    pixels.inc(outcome.width * outcome.height);
    merges.inc(work.mergeCount);
    for (const [stage, ms] of Object.entries(work.timingsMs)) stageTime.observe({ stage }, ms / 1000);
    criterion.observe({ line }, outcome.peakS);
    regions.observe({ line }, outcome.regionCount);
    for (const { verdict, grade = '' } of work.objects ?? [])
      if (verdict !== 'partial') objects.inc({ line, verdict, grade });
    if (outcome.verdict) verdicts.inc({ line, verdict: outcome.verdict });
    if (outcome.objectCount) score.observe({ line }, outcome.score ?? 0);
    if (!outcome.camera) return;
    for (const figure of cameraFigures) camera.observe({ line, kind, figure }, outcome.camera[figure]);
    if (!outcome.camera.fit) unfit.inc({ line, kind, check: outcome.camera.check ?? 'camera' });
  };
  return Object.assign(observe, { startAtZero });
}

/** The busy share is the rate of the one metric over the other, which no moment of scraping can skew. */
export function watchPool(registry: Registry, pool: { size: number; busySeconds: number }): void {
  const { counter, gauge } = metricsIn(registry);
  gauge('pool_processes', 'How many frames the pool can segment at once.').set(pool.size);
  counter('pool_busy_seconds_total', "Time that the pool's processes spent on frames.", [], function () {
    this.reset();
    this.inc(pool.busySeconds);
  });
}

/** Seconds since a time in milliseconds since 1970, or 0 for none. */
export const ageOf = (time?: number) => (time === undefined ? 0 : Math.max(0, Date.now() - time) / 1000);

/** Each is asked at every scrape. */
export interface LineFacts {
  /** The frames with no outcome yet, wherever they wait. The queue holds only a window of them. */
  backlog(): { frames: number; oldestReceivedAt?: number };
  outboxes(): { receiver: { kind: string }; owed: number; owedSince?: number }[];
  /** What judges the next frame. */
  model(): string | undefined;
  /** How many switches the run has had. */
  switches(): number;
}

export function watchLine(registry: Registry, line: string, facts: LineFacts): void {
  const { counter, gauge } = metricsIn(registry);
  gauge('backlog_frames', 'Frames that the feed took and that have no outcome yet.', ['line'], function () {
    this.set({ line }, facts.backlog().frames);
  });
  gauge('backlog_oldest_seconds', 'How long the oldest of them has waited.', ['line'], function () {
    this.set({ line }, ageOf(facts.backlog().oldestReceivedAt));
  });
  gauge('messages_owed', 'Messages not yet confirmed.', ['line', 'receiver'], function () {
    for (const { receiver, owed } of facts.outboxes()) this.set({ line, receiver: receiver.kind }, owed);
  });
  gauge('messages_oldest_seconds', 'How long the oldest of them has been owed.', ['line', 'receiver'], function () {
    for (const { receiver, owedSince } of facts.outboxes())
      this.set({ line, receiver: receiver.kind }, ageOf(owedSince));
  });
  gauge('model_info', 'The model in use.', ['line', 'model'], function () {
    const model = facts.model();
    this.reset();
    if (model) this.set({ line, model }, 1);
  });
  counter('switches_total', 'Changes of the model, the grades or the limit.', ['line'], function () {
    this.reset();
    this.inc({ line }, facts.switches());
  });
}

/** For a feed that tracks, and no other: alerts and dashboards go by a line's items wherever it has this metric. */
export function createItemMetrics(registry: Registry, line: string) {
  const { counter } = metricsIn(registry);
  const items = counter('items_total', 'Items that left the view.', ['line', 'verdict', 'grade']);
  const views = counter('item_views_total', 'The views that those items had.', ['line']);
  for (const verdict of ['pass', 'reject']) items.inc({ line, verdict, grade: '' }, 0);
  views.inc({ line }, 0);
  return (item: { verdict: string; grade?: string; views: number }) => {
    items.inc({ line, verdict: item.verdict, grade: item.grade ?? '' });
    views.inc({ line }, item.views);
  };
}
