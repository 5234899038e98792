// What the latest frames say of the camera, for /healthz.
import type { CameraReport } from '../../grading/types.ts';
import { type CameraFigure, cameraFigures, driftsOf } from '../../shared/contracts/camera.ts';
import type { ResultSummary } from '../../shared/contracts/result.ts';

// One frame's figures vary with the goods that it shows, and a hand or a flash may spoil a frame or two.
const framesForDrift = { least: 20, most: 50 };
const framesForUnfit = 3;

export class CameraWatch {
  #model?: string;
  #reports: CameraReport[] = [];

  /** The ratios are to one model's examples, so they start afresh with another. */
  add({ camera, model }: ResultSummary): void {
    if (model !== this.#model) [this.#model, this.#reports] = [model, []];
    if (camera && this.#reports.push(camera) > framesForDrift.most) this.#reports.shift();
  }

  /** Each ratio is the median of the latest frames. Nothing before the first, and for a model that gives none. */
  current(): (CameraReport & { drifts: string[] }) | undefined {
    const reports = this.#reports;
    if (reports.length === 0) return undefined;
    const medianOf = (figure: CameraFigure) =>
      reports.map((report) => report[figure]).sort((a, b) => a - b)[reports.length >> 1];
    const ratios = Object.fromEntries(cameraFigures.map((figure) => [figure, medianOf(figure)])) as Record<
      CameraFigure,
      number
    >;
    const fit = reports.slice(-framesForUnfit).some((report) => report.fit);
    const drifts = reports.length >= framesForDrift.least ? driftsOf(ratios) : [];
    return { fit, cause: fit ? undefined : reports.at(-1)?.cause, ...ratios, drifts };
  }

  /** A camera that has only drifted holds up no frame. */
  problems(): string[] {
    const { fit = true, cause } = this.current() ?? {};
    return fit ? [] : [`The camera's pictures cannot be judged. ${cause}`];
  }
}
