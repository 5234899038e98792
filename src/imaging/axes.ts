// Where the bands are in an array whose three axes have no names, as NumPy and tifffile save one.

/** So short an axis is no side of a picture. */
const fewBands = 16;
/** Hardly a camera has more. */
const manyBands = 500;

const aspectOf = (a: number, b: number) => Math.max(a / b, b / a);

/** Nothing where the shape could well be either, or a line camera's (lines, bands, samples). */
export function bandAxisOf(first: number, middle: number, last: number): 'first' | 'last' | undefined {
  if (last <= fewBands || first === middle) return 'last';
  // How far from square the picture is, by where its bands are taken to be.
  const [ifFirst, ifLast] = [aspectOf(middle, last), aspectOf(first, middle)];
  if (last < Math.min(first, middle)) return ifLast <= ifFirst || ifFirst > 2 || first > manyBands ? 'last' : undefined;
  if (ifFirst > 2) return ifLast <= 4 / 3 && last > middle && last <= manyBands ? 'last' : undefined;
  if (first >= Math.min(middle, last)) return undefined;
  const isPlain = middle === last || first <= fewBands || ifLast >= 4 * ifFirst || (last > manyBands && ifLast > 2);
  return isPlain ? 'first' : undefined;
}
