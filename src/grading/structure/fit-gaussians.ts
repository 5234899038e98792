// Fits local Gaussians: principal axes, then k-means, then each cluster's covariance. Nothing in it is random.
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import type { Address } from '../../segmentation/kernel-memory.ts';
import { scattered } from '../statistics/summaries.ts';
import { whitenerOf } from '../statistics/whitening.ts';
import { copyIn } from '../workspace.ts';
import { copyCentred, encodeFloats, type LocalGaussians, pointSize, project, triangle } from './local-gaussians.ts';
import type { Patches } from './patches.ts';
import { inSpareWorkspace, type StructureWorkspace } from './workspace.ts';

const mostClusters = 64;
const rounds = 5;
/** Each cluster's covariance is drawn towards the pooled one by this many patches' worth, and it needs twice as many of its own. */
const pooledPatches = 30;
/** Each cluster is widened by this share of all patches' variance, so that a few very alike examples do not make it too narrow. */
const widening = 0.03;
/** What never varied in the examples is taken to vary by this much, which is less than one level of 8 bits. */
const leastVariance = 1e-6;

/** The sums of products of some rows' numbers. */
function productsOf(workspace: StructureWorkspace, rows: Address, count: number, size: number): Float32Array {
  return workspace.scoped(() => {
    const products = workspace.kernels.reserve(4 * size * size);
    workspace.kernels.multiply(products, rows, 1, size, rows, size, count, size, false);
    return workspace.view(Float32Array, products, size * size).slice();
  });
}

function meanOf(workspace: StructureWorkspace, rows: Address, count: number, size: number): Float32Array {
  return workspace.scoped(() => {
    const [sums, share] = [workspace.kernels.reserve(16 * size), copyIn(workspace, Float32Array.of(1 / count))];
    workspace.kernels.multiply(sums, share, 0, 0, rows, 1, count, size, false);
    return workspace.view(Float32Array, sums, size).slice();
  });
}

/** The axes are half whitened, so that the strong ones do not decide the clusters alone. */
function fitProjection(workspace: StructureWorkspace, patches: Patches, placeWeight: number) {
  const { count, size } = patches;
  const mean = workspace.scoped(() => meanOf(workspace, copyIn(workspace, patches.values), count, size));
  const products = workspace.scoped(() => productsOf(workspace, copyCentred(workspace, patches, mean), count, size));
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(Matrix.from1DArray(size, size, products), {
    assumeSymmetric: true,
  });
  const variances = realEigenvalues.slice(3 - pointSize).map((sum) => Math.max(sum / count, leastVariance));
  const axes = new Float32Array(size * pointSize);
  for (let row = 0; row < size; row++) axes.set(eigenvectorMatrix.getRow(row).slice(3 - pointSize), row * pointSize);
  const total = variances.reduce((sum, variance) => sum + Math.sqrt(variance), 0);
  const scales = variances.map((variance) => 1 / Math.sqrt(total * Math.sqrt(variance)));
  return { mean, axes, scales: Float32Array.of(...scales, scales[0] as number, placeWeight, placeWeight) };
}

/** For each centre, the offsets from it of the points that it is nearest to. */
function groupPoints(workspace: StructureWorkspace, points: Address, count: number, centres: Float32Array) {
  const { kernels } = workspace;
  const clusters = centres.length / pointSize;
  const [nearest, pointOf, ends] = [
    kernels.reserve(8 * count),
    kernels.reserve(4 * count),
    kernels.reserve(4 * clusters),
  ];
  const [offsets, centresAt] = [kernels.reserve(4 * count * pointSize), copyIn(workspace, centres)];
  kernels.nearestTwo(nearest, points, count, pointSize, centresAt, clusters);
  kernels.groupByCluster(offsets, pointOf, ends, nearest, 1, points, count, pointSize, centresAt, clusters);
  return [...workspace.view(Int32Array, ends, clusters)].map((end, cluster, all) => {
    const start = all[cluster - 1] ?? 0;
    return { offsets: offsets + 4 * start * pointSize, count: end - start };
  });
}

function findCentres(workspace: StructureWorkspace, points: Address, count: number): Float32Array {
  const clusters = Math.min(Math.ceil(count / (2 * pooledPatches)), mostClusters);
  const centres = new Float32Array(clusters * pointSize);
  for (let cluster = 0; cluster < clusters; cluster++) {
    const point = points + 4 * pointSize * Math.floor(scattered(cluster) * count);
    centres.set(workspace.view(Float32Array, point, pointSize), cluster * pointSize);
  }
  for (let round = 0; round < rounds; round++) {
    workspace.scoped(() => {
      for (const [cluster, group] of groupPoints(workspace, points, count, centres).entries()) {
        const shift = meanOf(workspace, group.offsets, group.count, pointSize);
        for (const [axis, step] of shift.entries()) (centres[cluster * pointSize + axis] as number) += step;
      }
    });
  }
  return centres;
}

/** With a `placeWeight` of 2, half the object's width counts as much as the patches differ in all. */
export function fitGaussians(patches: Patches, placeWeight: number): LocalGaussians {
  const { count } = patches;
  return inSpareWorkspace(3 * patches.values.byteLength, (workspace) => {
    const { mean, axes, scales } = fitProjection(workspace, patches, placeWeight);
    const points = project(workspace, patches, {
      mean,
      axes: copyIn(workspace, axes),
      scales: copyIn(workspace, scales),
    });
    const centres = findCentres(workspace, points, count);
    const groups = groupPoints(workspace, points, count, centres).map((group) => ({
      ...group,
      products: productsOf(workspace, group.offsets, group.count, pointSize),
    }));
    const pooled = new Float64Array(pointSize ** 2);
    for (const { products } of groups) {
      for (let at = 0; at < pooled.length; at++) (pooled[at] as number) += (products[at] as number) / count;
    }
    const overall = productsOf(workspace, points, count, pointSize);
    for (const [axis, scale] of scales.entries()) {
      const at = axis * (pointSize + 1);
      const variance = axis < pointSize - 2 ? (overall[at] as number) / count : 0;
      (pooled[at] as number) += widening * variance + leastVariance * Math.max(scale ** 2, 1);
    }
    const whiteners = new Float32Array(groups.length * triangle);
    const covariance = new Float64Array(pooled.length);
    for (const [cluster, { products, count: members }] of groups.entries()) {
      for (let at = 0; at < pooled.length; at++)
        covariance[at] =
          ((products[at] as number) + pooledPatches * (pooled[at] as number)) / (members + pooledPatches);
      whiteners.set(whitenerOf(covariance, pointSize), cluster * triangle);
    }
    return {
      mean: encodeFloats(mean),
      axes: encodeFloats(axes),
      scales: encodeFloats(scales),
      centres: encodeFloats(centres),
      whiteners: encodeFloats(whiteners),
    };
  });
}
