// Ward's criterion, ni nj / (ni + nj) · ‖μi − μj‖², is the rise in squared error. Regions keep sums s rather than means,
// so that for whole numbers the gap nj si − ni sj = ni nj (μi − μj) is exact, and equal costs are seen to be equal.
// It is all f64, since the order of merges hangs on tiny differences.

/** For two bands. */
// @inline
export function squaredGaps(sumsA: v128, areaA: v128, sumsB: v128, areaB: v128): v128 {
  const gaps = f64x2.sub(f64x2.mul(sumsA, areaB), f64x2.mul(sumsB, areaA));
  return f64x2.mul(gaps, gaps);
}

// @inline
export function pairSum(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

// @inline
export function wardCost(squaredGap: f64, areaA: f64, areaB: f64): f64 {
  return squaredGap / (areaA * areaB * (areaA + areaB));
}

/** ‖μi − μj‖. A hub's size factor only grows, so √cost falls by at most √nj for each unit that its mean moves. */
// @inline
export function movement(squaredGap: f64, areaA: f64, areaB: f64): f64 {
  return sqrt(squaredGap) / (areaA * areaB);
}
