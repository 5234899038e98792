import { Counter, Histogram, linearBuckets, type Registry } from 'prom-client';
import type { Job } from './job.ts';
import { hasResult, type Outcome, type Stage, stages } from './result.ts';

/** What segmenting one frame took. */
export interface Work {
  timingsMs: Record<Stage, number>;
  mergeCount: number;
}

/** Told of each frame that this process ended. `work` is absent where nothing was segmented. */
export type FrameObserver = (job: Job, outcome: Outcome, work?: Work) => void;

const seconds = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

export function createFrameMetrics(registry: Registry): FrameObserver {
  const registers = [registry];
  const counter = (name: string, help: string, labelNames: string[] = []) =>
    new Counter({ name: `segline_${name}`, help, labelNames, registers });
  const histogram = (name: string, help: string, labelNames: string[], buckets: number[]) =>
    new Histogram({ name: `segline_${name}`, help, labelNames, buckets, registers });

  const frames = counter('frames_total', 'Frames that reached an outcome.', ['line', 'kind', 'status']);
  const salient = counter('salient_frames_total', 'Frames with a salient region.', ['line']);
  const pixels = counter('pixels_total', 'Pixels segmented.');
  const merges = counter('merges_total', 'Merges of two regions.');
  const stageTime = histogram('stage_seconds', "A frame's time in each stage.", ['stage'], seconds);
  const latency = histogram(
    'frame_latency_seconds',
    'From receiving a frame to its outcome.',
    ['line', 'kind'],
    seconds,
  );
  const criterion = histogram('criterion', "A frame's peakS.", ['line'], linearBuckets(0.1, 0.1, 9));
  const regions = histogram('regions', 'Regions in a frame.', ['line'], [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]);
  for (const stage of stages) stageTime.zero({ stage });

  return ({ line, kind, frame }, outcome, work) => {
    frames.inc({ line, kind, status: outcome.status });
    latency.observe({ line, kind }, Math.max(0, Date.parse(outcome.finishedAt) - Date.parse(frame.receivedAt)) / 1000);
    if (!work || !hasResult(outcome)) return;
    salient.inc({ line }, outcome.salientCount > 0 ? 1 : 0);
    pixels.inc(outcome.width * outcome.height);
    merges.inc(work.mergeCount);
    for (const stage of stages) stageTime.observe({ stage }, work.timingsMs[stage] / 1000);
    criterion.observe({ line }, outcome.peakS);
    regions.observe({ line }, outcome.regionCount);
  };
}
