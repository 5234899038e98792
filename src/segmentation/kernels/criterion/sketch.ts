import { Axes, centredAxes } from '../axes';
import { Frame } from '../frame';
import { addProduct, copyVectors, laneSum, Spectrum, square } from '../simd';
import { zeros } from '../span';

const SAMPLE_SIZE = 128;
const MOST_DIMENSIONS = 24;
/** The variance that a sketch may leave out, as a share of σ². That changes k by about half as much. */
const MOST_UNEXPLAINED = 0.03;
/** Of the whole variance. */
const ROUNDING: f32 = 1e-6;

/**
 * Stands for a spectrum of many bands in estimates: its parts along a few axes, and the length of the rest, so that
 * a speck which the axes miss still differs from its surround. Where few axes will not do, it is the spectrum itself.
 */
@unmanaged
export class Sketch {
  dimensions: i32;
  private axes: Axes | null = null;
  private origin: Spectrum;

  constructor(
    private frame: Frame,
    sigma: f64,
  ) {
    this.origin = zeros<v128>(frame.vectors);
    this.dimensions = frame.bands;
    if (frame.bands >= 8) this.fit(sigma, min(frame.bands / 2, MOST_DIMENSIONS));
  }

  private fit(sigma: f64, most: i32): void {
    const axes = centredAxes(this.frame, SAMPLE_SIZE, MOST_DIMENSIONS, this.origin);
    const allowed = MOST_UNEXPLAINED * sigma * sigma - ROUNDING * axes.unexplained;
    for (let dimensions = 4; dimensions <= most && !this.axes; dimensions += 4) {
      while (axes.count < dimensions - 1) axes.addStrongest(1);
      if (!(axes.unexplained <= allowed)) continue;
      this.dimensions = dimensions;
      this.axes = axes;
    }
  }

  @inline get vectors(): i32 {
    return (this.dimensions + 3) >> 2;
  }

  /** Uses up the spectrum. */
  draw(spectrum: Spectrum, sketch: Spectrum): void {
    const axes = this.axes;
    if (!axes) return copyVectors(sketch, spectrum, this.vectors);
    const origin = this.origin;
    let squares = f32x4.splat(0);
    for (let v = 0, end = this.frame.vectors; v < end; v++) {
      const offset = f32x4.sub(spectrum[v], origin[v]);
      spectrum[v] = offset;
      squares = addProduct(squares, offset, offset);
    }
    for (let v = 0; v < this.vectors; v++) {
      sketch[v] = axes.project(spectrum, 4 * v);
      squares = f32x4.sub(squares, square(sketch[v]));
    }
    sketch.as<f32>()[this.dimensions - 1] = sqrt(abs(laneSum(squares)));
  }
}
