import fc from 'fast-check';
import { expect, test } from 'vitest';
import { agreement } from '../../../src/runs/reports/agreement.ts';

function byCountingPairs(pixels) {
  let [both, first, second, neither] = [0, 0, 0, 0];
  for (const [index, [a, b]] of pixels.entries()) {
    for (const [c, d] of pixels.slice(0, index)) {
      if (a === c && b === d) both++;
      else if (a === c) first++;
      else if (b === d) second++;
      else neither++;
    }
  }
  if (first + second === 0) return 1;
  return (
    (2 * (both * neither - first * second)) /
    ((both + first) * (first + neither) + (both + second) * (second + neither))
  );
}

test('agreement is the adjusted Rand index of the pixels that are valid in both', () => {
  const holds = (pixels) => {
    const found = agreement(
      pixels.map(([a]) => a),
      pixels.map(([, b]) => b),
    );
    const valid = pixels.filter(([a, b]) => a && b);
    if (valid.length === 0) expect(found).toBeUndefined();
    else expect(found).toBeCloseTo(byCountingPairs(valid), 10);
  };
  fc.assert(fc.property(fc.array(fc.tuple(fc.nat(4), fc.nat(4)), { minLength: 4, maxLength: 40 }), holds));
});
