/**
 * The upper triangle of W, row by row, for which |xW|² is the squared Mahalanobis distance of x. Teaching needs a thousand of these,
 * and ml-matrix has no quick inverse of a triangle.
 */
export function whitenerOf(covariance: ArrayLike<number>, size: number): Float64Array {
  const factor = new Float64Array(size * size);
  const whitener = new Float64Array(size * size);
  const dot = (a: Float64Array, from: number, b: Float64Array, other: number, length: number) => {
    let sum = 0;
    for (let at = 0; at < length; at++) sum += (a[from + at] as number) * (b[other + at] as number);
    return sum;
  };
  // Cholesky's factor a row at a time, and with each row a column of its transposed inverse.
  for (let row = 0; row < size; row++) {
    const start = row * size;
    for (let column = 0; column <= row; column++) {
      const rest = (covariance[start + column] as number) - dot(factor, start, factor, column * size, column);
      factor[start + column] = column === row ? Math.sqrt(rest) : rest / (factor[column * size + column] as number);
    }
    for (let above = 0; above <= row; above++) {
      const rest = Number(above === row) - dot(factor, start + above, whitener, above * size + above, row - above);
      whitener[above * size + row] = rest / (factor[start + row] as number);
    }
  }
  const upper = new Float64Array((size * (size + 1)) / 2);
  for (let row = 0, at = 0; row < size; at += size - row++)
    upper.set(whitener.subarray(row * size + row, (row + 1) * size), at);
  return upper;
}
