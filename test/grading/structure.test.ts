import fc from 'fast-check';
import { inverse, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { whitenerOf } from '../../src/grading/statistics/whitening.ts';
import { fitGaussians } from '../../src/grading/structure/fit-gaussians.ts';
import { pointSize, surprisesAt, triangle } from '../../src/grading/structure/local-gaussians.ts';
import { newPatches } from '../../src/grading/structure/patches.ts';
import { bell, randomFrom } from '../support/scenes.ts';

const floatsOf = (text) => [...new Float32Array(new Uint8Array(Buffer.from(text, 'base64')).buffer)];
const rowsOf = (values, size) =>
  Array.from({ length: values.length / size }, (_, row) => values.slice(row * size, (row + 1) * size));
const square = (values) => values.reduce((sum, value) => sum + value ** 2, 0);

function upperMatrix(values, size) {
  let at = 0;
  return new Matrix(
    Array.from({ length: size }, (_, row) =>
      Array.from({ length: size }, (_, column) => (column < row ? 0 : values[at++])),
    ),
  );
}

test('a whitener times its transpose is the inverse of the covariance', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 12 }), fc.nat(), (size, seed) => {
      const root = Matrix.random(size, size + 3, { random: randomFrom(seed) });
      const covariance = root.mmul(root.transpose()).add(Matrix.eye(size).mul(0.01));
      const whitener = upperMatrix(whitenerOf(covariance.to1DArray(), size), size);
      expect(whitener.mmul(whitener.transpose()).sub(inverse(covariance)).abs().max()).toBeLessThan(1e-8);
    }),
    { numRuns: 30 },
  );
});

function patchesOf(count, random, offset = () => 0) {
  const patches = { ...newPatches(count, 1), count };
  patches.values = patches.values.map(
    (_, at) => offset(Math.floor(at / patches.size), at % patches.size) + 0.1 * bell(random),
  );
  patches.places = patches.places.map(random);
  return patches;
}

test.each([1, 2, 7, 61, 500])("the kernels' surprise is the plain formula's, after a fit on %i patches", (count) => {
  const random = randomFrom(count);
  const threeKinds = (patch, at) => Number(at % 3 === patch % 3);
  const model = fitGaussians(patchesOf(count, random, threeKinds), 2);
  const [mean, scales] = [floatsOf(model.mean), floatsOf(model.scales)];
  const axes = new Matrix(rowsOf(floatsOf(model.axes), pointSize));
  const whiteners = rowsOf(floatsOf(model.whiteners), triangle);
  const tried = patchesOf(9, random, threeKinds);
  for (const [index, surprise] of surprisesAt([model], 0, tried).entries()) {
    const patch = mean.map((middle, at) => tried.values[index * tried.size + at] - middle);
    const along = Matrix.rowVector(patch).mmul(axes).to1DArray().slice(0, -3);
    const point = [...along, Math.sqrt(square(patch) - square(along)), ...tried.places.slice(2 * index, 2 * index + 2)];
    const nearest = rowsOf(floatsOf(model.centres), pointSize)
      .map((centre, cluster) => ({ cluster, offset: centre.map((value, at) => point[at] * scales[at] - value) }))
      .sort((a, b) => square(a.offset) - square(b.offset))
      .slice(0, 2);
    const distances = nearest.map(({ cluster, offset }) =>
      square(Matrix.rowVector(offset).mmul(upperMatrix(whiteners[cluster], pointSize)).to1DArray()),
    );
    expect(surprise / Math.min(...distances)).toBeCloseTo(1, 2);
  }
});
