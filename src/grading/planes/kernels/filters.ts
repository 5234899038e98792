// Filters of three taps on a plane, where NaN marks a cell outside the object. Wider filters are chains of these.
import { Span } from '../../../segmentation/kernels/span';

/** V8 rebuilds a constant vector wherever it is used, which takes longer than loading it. */
const QUARTER = memory.data<f32>([0.25]);

/** `value`, or `other` in the lanes where it is NaN. */
// @inline
export function orElse(value: v128, other: v128): v128 {
  return v128.bitselect(value, other, f32x4.eq(value, value));
}

/** The sum of a tap and the centre, or twice the centre where the tap is NaN. This takes fewer steps than `orElse`. */
// @inline
function withCentre(tap: v128, centre: v128): v128 {
  return f32x4.add(f32x4.pmin(centre, tap), f32x4.pmax(centre, tap));
}

/** Taps outside the object count as the centre, so nothing outside it has any effect. */
@unmanaged
class Smooth {
  @inline of(before: v128, centre: v128, after: v128): v128 {
    return f32x4.mul(f32x4.add(withCentre(before, centre), withCentre(after, centre)), v128.load32_splat(QUARTER));
  }
}

/** Reaches cells outside the object too. */
@unmanaged
class Dilate {
  @inline of(before: v128, centre: v128, after: v128): v128 {
    return f32x4.pmax(f32x4.pmax(orElse(centre, orElse(before, after)), before), after);
  }
}

@unmanaged
class Erode {
  @inline of(before: v128, centre: v128, after: v128): v128 {
    return f32x4.pmin(f32x4.pmin(centre, before), after);
  }
}

/** Gives a cell with no value the mean of the taps that have one. */
@unmanaged
class Fill {
  @inline of(before: v128, centre: v128, after: v128): v128 {
    return orElse(centre, f32x4.mul(f32x4.add(orElse(before, after), orElse(after, before)), f32x4.splat(0.5)));
  }
}

@unmanaged
class Change {
  @inline of(before: v128, _centre: v128, after: v128): v128 {
    return f32x4.sub(after, before);
  }
}

/** `width` is a multiple of 4. The plane's margin keeps a row's taps from the next row's cells. */
function filter<Taps>(out: Span<f32>, source: Span<f32>, width: i32, height: i32, dx: i32, dy: i32): void {
  const taps = changetype<Taps>(0);
  const reach = usize(dy * width + dx) << 2;
  for (let x = 0; x < width; x++) out[x] = out[(height - 1) * width + x] = NaN;
  for (let y = 1; y < height - 1; y++) {
    const back = y >= dy ? reach : 0;
    const ahead = y + dy < height ? reach : 0;
    let from = source.addressOf(y * width);
    let to = out.addressOf(y * width);
    const end = source.addressOf((y + 1) * width);
    do {
      v128.store(to, taps.of(v128.load(from - back), v128.load(from), v128.load(from + ahead)));
      to += 16;
    } while ((from += 16) < end);
  }
}

export function smooth(out: Span<f32>, source: Span<f32>, width: i32, height: i32, dx: i32, dy: i32): void {
  filter<Smooth>(out, source, width, height, dx, dy);
}

export function dilate(out: Span<f32>, source: Span<f32>, width: i32, height: i32, dx: i32, dy: i32): void {
  filter<Dilate>(out, source, width, height, dx, dy);
}

export function erode(out: Span<f32>, source: Span<f32>, width: i32, height: i32, dx: i32, dy: i32): void {
  filter<Erode>(out, source, width, height, dx, dy);
}

export function fill(out: Span<f32>, source: Span<f32>, width: i32, height: i32, dx: i32, dy: i32): void {
  filter<Fill>(out, source, width, height, dx, dy);
}

export function change(out: Span<f32>, source: Span<f32>, width: i32, height: i32, dx: i32, dy: i32): void {
  filter<Change>(out, source, width, height, dx, dy);
}
