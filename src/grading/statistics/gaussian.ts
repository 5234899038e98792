// One Gaussian over a few figures of each object, for as few objects as figures.
import * as z from 'zod/mini';
import { number, positive } from './schemas.ts';
import { mean, rounded } from './summaries.ts';
import { whitenerOf } from './whitening.ts';

/** So few objects show correlations badly, so those count for this share only. */
const trust = 0.7;

export const gaussianSchema = z
  .strictObject({ means: z.array(number()), spreads: z.array(positive()), whitener: z.array(number()) })
  .check(
    z.refine(
      ({ means: { length }, spreads, whitener }) =>
        spreads.length === length && whitener.length === (length * (length + 1)) / 2,
      'its parts do not fit each other',
    ),
  );
export type Gaussian = z.infer<typeof gaussianSchema>;

export const standardised = (row: number[], { means, spreads }: Pick<Gaussian, 'means' | 'spreads'>) =>
  means.map((middle, at) => ((row[at] ?? middle) - middle) / (spreads[at] as number));

/** Each column's mean and standard deviation, which is at least `leastSpread`. */
export function scalesOf(rows: number[][], leastSpread: number): Pick<Gaussian, 'means' | 'spreads'> {
  const columns = (rows[0] ?? []).map((_, at) => rows.map((row) => row[at] as number));
  const means = columns.map((column) => rounded(mean(column)));
  const spreadOf = (column: number[], at: number) =>
    Math.sqrt(mean(column.map((value) => (value - (means[at] as number)) ** 2)));
  return { means, spreads: columns.map((column, at) => rounded(Math.hypot(spreadOf(column, at), leastSpread))) };
}

export function fitGaussian(rows: number[][], leastSpread: number): Gaussian {
  const scales = scalesOf(rows, leastSpread);
  const size = scales.means.length;
  const covariance = new Float64Array(size * size);
  for (const row of rows) {
    const values = standardised(row, scales);
    for (const [a, first] of values.entries()) {
      for (let b = 0; b < a; b++)
        (covariance[a * size + b] as number) += (trust * first * (values[b] as number)) / rows.length;
    }
  }
  for (let at = 0; at < size; at++) covariance[at * (size + 1)] = 1;
  return { ...scales, whitener: Array.from(whitenerOf(covariance, size), rounded) };
}

/** The squared Mahalanobis distance, plus the number of figures, so that it is never near 0 and ratios of it are steady. */
export function surpriseUnder(row: number[], gaussian: Gaussian): number {
  const values = standardised(row, gaussian);
  const whitened = values.map(() => 0);
  let at = 0;
  for (const [first, value] of values.entries()) {
    for (let column = first; column < values.length; column++)
      (whitened[column] as number) += value * (gaussian.whitener[at++] as number);
  }
  return whitened.reduce((sum, value) => sum + value ** 2, values.length);
}
