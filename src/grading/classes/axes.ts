// Fisher's discriminants: the directions along which groups lie far apart, compared with the spread within each.
import { CholeskyDecomposition, EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { meanOf } from './clusters.ts';
import { brightnessWeightFor } from './features.ts';

const mostAxes = 16;
/** The share of the mean variance that is added to each band's, since a few marks show only some of the ways to vary. */
const shrinkage = 0.003;
/** Brightness is taken to vary by this share more than the marks show, as it does with shading and from day to day. */
const lightDrift = 0.15;
/** The variance of a look that rounding alone would give. */
const leastVariance = 1e-8;

function spreadWithin(groups: number[][][]): Matrix {
  const offsets = new Matrix(groups.flatMap((looks) => new Matrix(looks).center('column').to2DArray()));
  const spread = offsets.transpose().mmul(offsets).div(offsets.rows);
  const bands = spread.rows - 1;
  const added = (shrinkage * (spread.trace() - spread.get(bands, bands))) / bands + leastVariance;
  const drift = (lightDrift * brightnessWeightFor(bands)) ** 2;
  return spread.add(Matrix.eye(bands + 1, bands + 1, added).set(bands, bands, drift));
}

const distance = (a: number[], b: number[]) => Math.hypot(...a.map((value, index) => value - (b[index] as number)));

/** A class is one group, unless another class is nearer to its mean than all its own clusters: green and brown, with yellow between. */
function groupsOf(classes: number[][][][]): number[][][] {
  const means = classes.map((clusters) => meanOf(clusters.flat()));
  return classes.flatMap((clusters, index) => {
    const nearestOf = (points: number[][]) =>
      Math.min(...points.map((point) => distance(point, means[index] as number[])));
    return nearestOf(means.toSpliced(index, 1)) < nearestOf(clusters.map(meanOf)) ? clusters : [clusters.flat()];
  });
}

/** Takes each class's looks, in clusters. Along each axis the spread within a group is 1. */
export function discriminants(classes: number[][][][]): number[][] {
  const groups = groupsOf(classes);
  const spread = spreadWithin(groups);
  const means = new Matrix(groups.map(meanOf)).center('column');
  // The axes are blends of these, so the eigenproblem is only as large as the number of groups.
  const directions = new CholeskyDecomposition(spread).solve(means.transpose());
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(means.mmul(directions), {
    assumeSymmetric: true,
  });
  const blends = directions.mmul(eigenvectorMatrix);
  const least = 1e-9 * Math.max(...realEigenvalues, 1);
  const axes = realEigenvalues
    .flatMap((value, index) => (value > least ? [blends.getColumn(index).map((part) => part / Math.sqrt(value))] : []))
    .slice(-mostAxes);
  // One class of one look has nothing to be told from.
  return axes.length > 0 ? axes : Matrix.zeros(1, spread.rows).to2DArray();
}
