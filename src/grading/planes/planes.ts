// Arithmetic on planes: one number for each cell of a box, and NaN on the cells that are left out.
import type { Address } from '../../segmentation/kernel-memory.ts';
import type { Mixture } from '../statistics/schemas.ts';
import type { Filter, Operation } from './kernel-types.ts';
import { copyIn, padded } from '../workspace.ts';
import type { Workspace } from './workspace.ts';

export type Plane = Address;
export type Axis = 'x' | 'y';

/** In cells. The right and the bottom lie just outside. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Cells of NaN around the box. A dilation may reach this far, and no other filter's step may be over twice as long. */
const margin = 6;
/** Higher than any limit, and low enough to be summed. */
const mostSurprise = 1e6;
const quantileRounds = 24;

/** Each plane that it gives lives until the end of the workspace's scope. */
export class Planes {
  readonly workspace: Workspace;
  readonly width: number;
  readonly height: number;
  /** Where the planes lie on the frame, as the kernels' `Window`. */
  readonly window: Address;
  readonly #vectors: number;
  readonly #spare: Plane;

  constructor(workspace: Workspace, frame: { width: number; height: number }, box: Box) {
    this.workspace = workspace;
    this.width = padded(box.right - box.left + 2 * margin);
    this.height = padded(box.bottom - box.top + 2 * margin);
    this.#vectors = (this.width * this.height) / 4;
    const window = [box.left - margin, box.top - margin, this.width, this.height, frame.width, frame.height];
    this.window = copyIn(workspace, Int32Array.from(window));
    this.#spare = this.#made(() => {});
  }

  #made(write: (out: Plane) => void): Plane {
    const out = this.workspace.kernels.reserve(16 * this.#vectors);
    this.workspace.scoped(() => write(out));
    return out;
  }

  /** Where a cell lies among a plane's values, by its place in the box. */
  cellAt(x: number, y: number): number {
    return (margin + y) * this.width + margin + x;
  }

  /** Good until the next call of a kernel. */
  values(plane: Plane): Float32Array {
    return this.workspace.view(Float32Array, plane, 4 * this.#vectors);
  }

  /** Keeps the plane that `work` gives, and frees all others that it made. */
  only(work: () => Plane): Plane {
    return this.#made((out) => {
      const result = work();
      this.values(out).set(this.values(result));
    });
  }

  constant(value: number): Plane {
    return this.#made((out) => this.values(out).fill(value));
  }

  /** A mask that is 0 where the plane lies between these. */
  between(plane: Plane, low: number, high: number): Plane {
    return this.only(() => this.combine('subtract', plane, this.clamp(plane, low, high)));
  }

  crop(channel: Address): Plane {
    return this.#made((out) => this.workspace.kernels.crop(out, this.window, channel));
  }

  /** 0 on the object, -1 on other valid cells, and NaN on the rest. */
  mask(valid: Address, objects: Address, object: number): Plane {
    return this.#made((out) => this.workspace.kernels.cropMask(out, this.window, valid, objects, object));
  }

  /** Sets a mask's cells to -1 beyond the frame, as if the belt lay there. */
  withBeltAround(mask: Plane): Plane {
    const [left = 0, top = 0, , , frameWidth = 0, frameHeight = 0] = this.workspace.view(Int32Array, this.window, 6);
    const values = this.values(mask);
    for (let y = 0; y < this.height; y++) {
      const row = values.subarray(y * this.width, (y + 1) * this.width);
      if (top + y < 0 || top + y >= frameHeight) row.fill(-1);
      else row.fill(-1, 0, Math.max(0, -left)).fill(-1, frameWidth - left);
    }
    return mask;
  }

  /** A filter of three taps, once for each step between the taps, along one axis or both. */
  filter(name: Filter, source: Plane, steps: number[], axis?: Axis): Plane {
    const kernel = this.workspace.kernels[name];
    return this.#made((out) => {
      let from = source;
      let to = axis && steps.length % 2 ? out : this.#spare;
      const pass = (dx: number, dy: number) => {
        kernel(to, from, this.width, this.height, dx, dy);
        [from, to] = [to, to === out ? this.#spare : out];
      };
      for (const step of steps) {
        if (axis !== 'y') pass(step, 0);
        if (axis !== 'x') pass(0, step);
      }
    });
  }

  /** Close to a Gaussian blur, with a variance of half the sum of the steps' squares. */
  smooth(source: Plane, steps: number[], axis?: Axis): Plane {
    return this.filter('smooth', source, steps, axis);
  }

  combine(name: Operation, a: Plane, b: Plane): Plane {
    return this.#made((out) => this.workspace.kernels[name](out, this.#vectors, a, b));
  }

  root(plane: Plane): Plane {
    return this.#made((out) => this.workspace.kernels.root(out, this.#vectors, plane));
  }

  clamp(plane: Plane, low: number, high: number): Plane {
    return this.#made((out) => this.workspace.kernels.clamp(out, this.#vectors, plane, low, high));
  }

  /** How unlikely each cell's features are under a mixture, in nats, and no higher than `ceiling`. */
  surprise(features: Plane[], mixture: Mixture, ceiling?: Plane): Plane {
    return this.#made((out) => writeSurprise(this.workspace, out, this.#vectors, features, mixture, ceiling));
  }

  /** At least 0. */
  peak(plane: Plane): number {
    return this.workspace.kernels.peak(plane, this.#vectors);
  }

  total(plane: Plane): number {
    return this.workspace.kernels.total(plane, this.#vectors);
  }

  countAbove(plane: Plane, level = -Infinity): number {
    return this.workspace.kernels.countAbove(plane, this.#vectors, level);
  }

  /** The level that this many cells exceed, and at least 0. */
  levelExceededBy(plane: Plane, cells: number): number {
    let [low, high] = [0, this.peak(plane)];
    for (let round = 0; round < quantileRounds && high - low > 1e-3 * high; round++) {
      const level = (low + high) / 2;
      if (this.countAbove(plane, level) > cells) low = level;
      else high = level;
    }
    return low;
  }
}

export function writeSurprise(
  workspace: Workspace,
  out: Address,
  vectors: number,
  features: Address[],
  mixture: Mixture,
  ceiling?: Address,
): void {
  const values = workspace.view(Float32Array, out, 4 * vectors);
  if (ceiling === undefined) values.fill(mostSurprise);
  else values.set(workspace.view(Float32Array, ceiling, 4 * vectors));
  const numbers = new Float32Array(([] as number[]).concat(...mixture));
  const planes = copyIn(workspace, Uint32Array.from(features));
  workspace.kernels.surprise(out, vectors, planes, features.length, copyIn(workspace, numbers), numbers.length);
}
