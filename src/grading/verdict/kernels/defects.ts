// From maps to the cells of defects. A zone is a plane that is 1 on its cells and 0 elsewhere.
import { mark, release } from '../../../segmentation/kernels/arena';
import { Span, span, zeros } from '../../../segmentation/kernels/span';
import { Window } from '../../planes/kernels/window';

const HEIGHT_ROUNDS = 4;

/** Lists the unseen cells over `level` that connect to `start`, corners included. The plane's margin is never over it. */
function flood(found: Span<i32>, seen: Span<bool>, map: Span<f32>, width: i32, start: i32, level: f32): i32 {
  let count = 0;
  found[count++] = start;
  seen[start] = true;
  for (let next = 0; next < count; next++) {
    for (let row = found[next] - width; row <= found[next] + width; row += width) {
      for (let cell = row - 1; cell <= row + 1; cell++) {
        if (seen[cell] || !(map[cell] > level)) continue;
        seen[cell] = true;
        found[count++] = cell;
      }
    }
  }
  return count;
}

/** Adds to a zone the cells over `high`, and those over `low` that connect to them. */
export function growFromSeeds(zone: Span<f32>, map: Span<f32>, width: i32, height: i32, high: f32, low: f32): void {
  const scratch = mark();
  const found = span<i32>(width * height);
  const seen = zeros<bool>(width * height);
  for (let cell = 0; cell < width * height; cell++) {
    if (seen[cell] || !(map[cell] > high)) continue;
    for (let i = flood(found, seen, map, width, cell, low) - 1; i >= 0; i--) zone[found[i]] = 1;
  }
  release(scratch);
}

/** Keeps, of each connected part of a zone, the cells whose contrast is at least `share` of the mean of those kept. A part with no contrast stays whole. */
export function trimToHeight(zone: Span<f32>, contrast: Span<f32>, width: i32, height: i32, share: f32): void {
  const scratch = mark();
  const found = span<i32>(width * height);
  const seen = zeros<bool>(width * height);
  for (let cell = 0; cell < width * height; cell++) {
    if (seen[cell] || !(zone[cell] > 0)) continue;
    const count = flood(found, seen, zone, width, cell, 0);
    let level: f32 = 0;
    for (let i = 0; i < count; i++) if (contrast[found[i]] > level) level = contrast[found[i]];
    level /= 3;
    for (let round = 0; round < HEIGHT_ROUNDS; round++) {
      let sum: f32 = 0;
      let kept: f32 = 0;
      for (let i = 0; i < count; i++) {
        if (!(contrast[found[i]] > level)) continue;
        sum += contrast[found[i]];
        kept++;
      }
      level = (share * sum) / max<f32>(kept, 1);
    }
    for (let i = 0; i < count; i++) if (contrast[found[i]] < level) zone[found[i]] = 0;
  }
  release(scratch);
}

/** Keeps the connected parts of a zone whose squared contrast sums to at least the square of `share` of the strongest part's. */
export function keepStrong(zone: Span<f32>, contrast: Span<f32>, width: i32, height: i32, share: f32): void {
  const scratch = mark();
  const found = span<i32>(width * height);
  const strengths = span<f32>(width * height);
  const seen = zeros<bool>(width * height);
  let listed = 0;
  let strongest: f32 = 0;
  for (let cell = 0; cell < width * height; cell++) {
    if (seen[cell] || !(zone[cell] > 0)) continue;
    const end = listed + flood(found.from(listed), seen, zone, width, cell, 0);
    let strength: f32 = 0;
    for (let i = listed; i < end; i++) if (contrast[found[i]] > 0) strength += contrast[found[i]] * contrast[found[i]];
    for (; listed < end; listed++) strengths[listed] = strength;
    strongest = max(strongest, strength);
  }
  for (let i = 0; i < listed; i++) if (strengths[i] < share * share * strongest) zone[found[i]] = 0;
  release(scratch);
}

/** Sets the frame's cells that are in the zone and on the object. */
export function markDefects(defects: Span<u8>, window: Window, zone: Span<f32>, objects: Span<i32>, object: i32): void {
  for (let y = window.firstY; y < window.endY; y++) {
    const row = zone.from(y * window.width);
    for (let x = window.firstX, end = window.endX, cell = window.cellOfRow(y) + x; x < end; x++, cell++) {
      if (row[x] > 0.5 && objects[cell] === object) defects[cell] = 1;
    }
  }
}
