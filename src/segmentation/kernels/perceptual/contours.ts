import { Border } from '../borders';
import { Crossings } from '../crossings';
import { Span } from '../span';

/** Sums |∇g| and |∇g|² along borders, each as the mean of the pixels on the two sides. */
@unmanaged
export class GradientSums {
  constructor(private gradient: Span<f32>) {}

  add(crossings: Crossings, crossed: Span<usize>): void {
    const gradient = this.gradient;
    for (let i = 0; i < crossings.count; i++) {
      const here = gradient[crossings.pixels[i]];
      const there = gradient[crossings.pixels[i] + crossings.step];
      const sums = changetype<Border>(crossed[i]).sums.as<f32>();
      sums[0] += (here + there) * 0.5;
      sums[1] += (here * here + there * there) * 0.5;
    }
  }
}

// @inline
export function gradientSum(border: Border): f32 {
  return border.sums.as<f32>()[0];
}

/** δ of equation 2: the mean squared gradient magnitude on a border. */
// @inline
export function delta(border: Border): f32 {
  return border.sums.as<f32>()[1] / f32(border.length);
}
