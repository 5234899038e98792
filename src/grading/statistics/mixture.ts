// Fits a mixture of Gaussians by expectation and maximisation. Nothing in it is random.
import { CholeskyDecomposition, inverse, Matrix } from 'ml-matrix';
import type { Mixture } from './schemas.ts';
import { type Sample, surprisesOf } from './samples.ts';
import { rounded, spaced } from './summaries.ts';

const mostSamples = 3000;
const rounds = 6;
/** Each component is widened by this share of each feature's variance, so that none collapses onto equal samples. */
const widening = 0.01;
/** A feature that never varied still has this variance. */
const leastVariance = 1e-10;
/** A component needs this many samples for each feature. */
const samplesPerFeature = 4;
/** A sample's share in a component counts only from here. */
const leastShare = 0.02;

/** Sums of samples, and of their products. */
class Moments {
  weight = 0;
  readonly #sums: Float64Array;
  readonly #products: Float64Array;

  constructor(features: number, samples: Sample[] = []) {
    this.#sums = new Float64Array(features);
    this.#products = new Float64Array(features * features);
    for (const sample of samples) this.add(sample, 1);
  }

  add(sample: Sample, weight: number): void {
    const [sums, products] = [this.#sums, this.#products];
    this.weight += weight;
    for (let row = 0; row < sums.length; row++) {
      const weighted = weight * (sample[row] as number);
      (sums[row] as number) += weighted;
      for (let column = 0, at = row * sums.length; column <= row; column++, at++) {
        (products[at] as number) += weighted * (sample[column] as number);
      }
    }
  }

  mean(feature: number): number {
    return (this.#sums[feature] as number) / this.weight;
  }

  covariance(a: number, b: number): number {
    const product = this.#products[Math.max(a, b) * this.#sums.length + Math.min(a, b)] as number;
    return product / this.weight - this.mean(a) * this.mean(b);
  }
}

function variancesOf(samples: Sample[]): number[] {
  const [first = []] = samples;
  const moments = new Moments(first.length, samples);
  return first.map((_, feature) => Math.max(moments.covariance(feature, feature), 0) + leastVariance);
}

function componentOf(moments: Moments, total: number, variances: number[]): number[] {
  const covariance = variances.map((variance, row) =>
    variances.map((_, column) => moments.covariance(row, column) + (row === column ? widening * variance : 0)),
  );
  const factor = new CholeskyDecomposition(new Matrix(covariance)).lowerTriangularMatrix;
  const whitening = inverse(factor).mul(Math.SQRT1_2);
  const offsets = whitening.mmul(Matrix.columnVector(variances.map((_, feature) => -moments.mean(feature))));
  const constant = factor.diag().reduce((sum, value) => sum + Math.log(value), -Math.log(moments.weight / total));
  return [
    constant,
    ...variances.flatMap((_, row) => [offsets.get(row, 0), ...whitening.getRow(row).slice(0, row + 1)]),
  ];
}

/** Halves the most scattered group at the mean of its most scattered feature, until there are `count`. */
function firstGroups(samples: Sample[], count: number, variances: number[]): Moments[] {
  const groupOf = (members: Sample[]) => {
    const moments = new Moments(variances.length, members);
    const scatters = variances.map(
      (variance, feature) => (members.length * moments.covariance(feature, feature)) / variance,
    );
    const scatter = Math.max(...scatters);
    return { members, moments, scatter, feature: scatters.indexOf(scatter) };
  };
  let groups = [groupOf(samples)];
  for (let made = 1; made < count; made++) {
    const widest = groups.reduce((a, b) => (b.scatter > a.scatter ? b : a));
    const middle = widest.moments.mean(widest.feature);
    const halves = [true, false].map((isLow) =>
      widest.members.filter((sample) => (sample[widest.feature] as number) < middle === isLow),
    );
    groups = [...groups.filter((group) => group !== widest), ...halves.filter(({ length }) => length > 0).map(groupOf)];
  }
  return groups.map(({ moments }) => moments);
}

/** Shares each sample among the components, by how likely it is under each. */
function regroup(samples: Sample[], mixture: Mixture): Moments[] {
  const surprises = surprisesOf(
    samples,
    mixture.map((component) => [component]),
  );
  const groups = mixture.map(() => new Moments(samples[0]?.length ?? 0));
  const shares = new Float64Array(mixture.length);
  for (let index = 0; index < samples.length; index++) {
    let [least, sum] = [Infinity, 0];
    for (const values of surprises) least = Math.min(least, values[index] as number);
    for (let k = 0; k < shares.length; k++) sum += shares[k] = Math.exp(least - (surprises[k]?.[index] as number));
    for (let k = 0; k < shares.length; k++) {
      const share = (shares[k] as number) / sum;
      if (share >= leastShare) groups[k]?.add(samples[index] as Sample, share);
    }
  }
  return groups;
}

/** At most `count` components, from at least one sample. */
export function fitMixture(all: Sample[], count: number): Mixture {
  const samples = spaced(all, mostSamples);
  const variances = variancesOf(samples);
  const mixtureOf = (groups: Moments[]) => {
    const least = Math.min(samplesPerFeature * variances.length, Math.max(...groups.map(({ weight }) => weight)));
    return groups.filter(({ weight }) => weight >= least).map((group) => componentOf(group, samples.length, variances));
  };
  let mixture = mixtureOf(firstGroups(samples, count, variances));
  for (let round = 0; round < rounds; round++) mixture = mixtureOf(regroup(samples, mixture));
  return mixture.map((component) => component.map(rounded));
}

/** Adds to the surprise of everything. */
export const shifted = (mixture: Mixture, nats: number): Mixture =>
  mixture.map(([constant = 0, ...rest]) => [rounded(constant + nats), ...rest]);
