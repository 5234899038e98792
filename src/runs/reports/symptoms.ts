// What a run's latest frames say of its files and its camera. Each list of frames is newest first.
import { type CameraFigure, cameraFigures } from '../../shared/contracts/camera.ts';
import { errorOf, resultOf } from '../../shared/contracts/result.ts';
import { quantile, type Timing } from './activity.ts';

/** So many of the latest frames have a fault. `cause` is that of the newest. */
export interface Symptom {
  count: number;
  of: number;
  cause: string;
}

const fewLatest = 10;
export const framesForCamera = 30;
// As in the alert on failing frames.
const [someFailingShare, someFailingMs] = [0.02, 600_000];

function symptomOf(frames: Timing[], causeOf: (frame: Timing) => string | undefined): Symptom {
  const causes = frames.flatMap((frame) => causeOf(frame) ?? []);
  return { count: causes.length, of: frames.length, cause: causes[0] ?? '' };
}

function inHalfOfLatest(frames: Timing[], causeOf: (frame: Timing) => string | undefined): Symptom | undefined {
  const symptom = symptomOf(frames.slice(0, fewLatest), causeOf);
  return symptom.count >= fewLatest / 2 || symptom.count > symptom.of / 2 ? symptom : undefined;
}

const failureOf = ({ status, outcome }: Timing) => (status === 'failed' ? errorOf(outcome)?.message : undefined);

export const mostFailing = (latest: Timing[]) => inHalfOfLatest(latest, failureOf);

/** Each failure on a line is goods that nobody judged, so a few are enough. */
export function someFailing(live: Timing[], now: number): Symptom | undefined {
  const frames = live.filter(({ finishedAt }, place) => place < fewLatest || finishedAt > now - someFailingMs);
  const symptom = symptomOf(frames, failureOf);
  return symptom.count > Math.max(1, someFailingShare * symptom.of) ? symptom : undefined;
}

export const mostUnfit = (live: Timing[]) =>
  inHalfOfLatest(live, ({ outcome }) => {
    const camera = resultOf(outcome)?.camera;
    return camera?.fit === false ? (camera.cause ?? '') : undefined;
  });

/** The median of each of the camera's ratios, since one frame's vary. Nothing where fewer than `fewest` have any. */
export function cameraOf(frames: Pick<Timing, 'outcome'>[], fewest = fewLatest) {
  const reports = frames.flatMap(({ outcome }) => resultOf(outcome)?.camera ?? []);
  if (reports.length < fewest) return undefined;
  const medianOf = (figure: CameraFigure) =>
    quantile(
      reports.map((report) => report[figure]),
      0.5,
    );
  return Object.fromEntries(cameraFigures.map((figure) => [figure, medianOf(figure)])) as Record<CameraFigure, number>;
}
