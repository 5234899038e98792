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
  const isPlain = middle === last || first <= 4 || ifLast >= 4 * ifFirst || (last > manyBands && ifLast > 2);
  return isPlain ? 'first' : undefined;
}

/** NumPy's images are (rows, columns, bands) by custom, which settles a doubt wherever that makes an ordinary cube. */
export function customaryBandAxisOf(first: number, middle: number, last: number): 'first' | 'last' | undefined {
  const isOrdinary = aspectOf(first, middle) <= 2 && (last <= 256 || aspectOf(middle, last) > 8);
  return bandAxisOf(first, middle, last) ?? (isOrdinary ? 'last' : undefined);
}
