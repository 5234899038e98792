// Edges, spots and shades in their surroundings and their place, at three scales. It sees what is missing, broken or misplaced.
import * as z from 'zod/mini';
import type { Plane } from '../planes/planes.ts';
import { mean, scattered } from '../statistics/summaries.ts';
import { type Blocks, blockAt, blocksOf, type Grid, gridCount } from '../structure/blocks.ts';
import { fitGaussians } from '../structure/fit-gaussians.ts';
import { type LocalGaussians, localGaussiansSchema, surprisesAt } from '../structure/local-gaussians.ts';
import { addPatch, blocksOn, newPatches, patchSize } from '../structure/patches.ts';
import type { GridAxis } from '../structure/workspace.ts';
import type { Surface } from '../verdict/surface.ts';
import type { Measure, Readings } from './measure.ts';

const mostPatches = 20_000;
/** Very even goods have next to no surprise. This keeps the ratios of theirs steady. */
const leastPattern = 16;
const scaleNames = ['fine', 'middle', 'coarse'];

interface Sampled extends Blocks {
  channels: number;
  onBelt: boolean;
}

/** Goods lie on a belt in any turn, so no place is special there. Goods that fill the frame are only taken mirrored too. */
function fitScale(objects: Sampled[], scale: number): LocalGaussians | undefined {
  const { channels, onBelt } = objects[0] as Sampled;
  const turns = onBelt ? 8 : 2;
  const spots = objects.flatMap(({ grids }) =>
    blocksOn(grids[scale] as Grid).map((block) => ({ grid: grids[scale] as Grid, block })),
  );
  if (spots.length < objects.length) return undefined;
  const all = turns * spots.length;
  const count = Math.min(all, mostPatches);
  const patches = newPatches(count, channels);
  for (let index = 0; index < count; index++) {
    const chosen = count === all ? index : Math.floor(scattered(index) * all);
    const { grid, block } = spots[chosen % spots.length] as (typeof spots)[number];
    addPatch(patches, grid, block, channels, Math.floor(chosen / spots.length));
  }
  return fitGaussians(patches, onBelt ? 0 : 2);
}

/** A grid of the surprises, each pooled with those around it, and NaN off the object. */
function pooled(surprises: Float32Array, on: number[], { columns, rows }: Grid): Float32Array {
  let values = new Float32Array(columns * rows).fill(Number.NaN);
  for (let index = 0; index < on.length; index++) values[on[index] as number] = surprises[index] as number;
  for (const step of [1, columns]) {
    const next = values.slice();
    for (const block of on) {
      const own = values[block] as number;
      const before = step > 1 || block % columns > 0 ? values[block - step] : own;
      const after = step > 1 || (block + 1) % columns > 0 ? values[block + step] : own;
      next[block] = (2 * own + (before || own) + (after || own)) / 4;
    }
    values = next;
  }
  return values;
}

/** Each cell of the object gets the value of its block, blurred by half a block. */
function onCells({ planes, box, channels: [tone = 0] }: Surface, values: Float32Array, grid: Grid): Plane {
  const blocksAlong = (length: number, axis: GridAxis) =>
    Array.from({ length }, (_, cell) => blockAt(cell, grid.shrink, axis));
  const columns = blocksAlong(box.right - box.left, grid.across);
  return planes.only(() => {
    const plane = planes.combine('subtract', tone, tone);
    const cells = planes.values(plane);
    for (const [y, row] of blocksAlong(box.bottom - box.top, grid.down).entries()) {
      for (let x = 0, at = planes.cellAt(0, y); x < columns.length; x++, at++)
        (cells[at] as number) += values[row * grid.columns + (columns[x] as number)] || 0;
    }
    return planes.smooth(plane, [1, 2]);
  });
}

export const structure: Measure<LocalGaussians[], Sampled> = {
  revision: 1,
  figures: Object.fromEntries(
    scaleNames.flatMap((scale) => [
      [`${scale}Detail`, { cause: 'a part of it is shaped unlike that of sound goods', extent: 'part', weight: 0.7 }],
      [`${scale}Pattern`, { cause: 'its pattern is unlike that of sound goods', extent: 'whole', weight: 1.2 }],
    ]),
  ),
  schema: (channels) =>
    z.array(localGaussiansSchema(patchSize(channels))).check(z.minLength(1), z.maxLength(gridCount)),
  sample: (surface) => ({
    ...blocksOf(surface),
    channels: surface.channels.length,
    onBelt: surface.scene.objects.onBelt,
  }),
  fit(objects) {
    const whole = objects.filter(({ isCut }) => !isCut);
    // Small goods have no coarse blocks.
    const fits = whole.length > 0 ? scaleNames.flatMap((_, scale) => fitScale(whole, scale) ?? []) : [];
    return fits.length > 0 ? fits : undefined;
  },
  read(surface, fit) {
    const readings: Readings = {};
    const { grids, isCut } = blocksOf(surface);
    for (const [scale, grid] of grids.slice(0, isCut ? 0 : fit.length).entries()) {
      const on = blocksOn(grid);
      if (on.length === 0) continue;
      const patches = newPatches(on.length, surface.channels.length);
      for (const block of on) addPatch(patches, grid, block, surface.channels.length);
      const surprises = surprisesAt(fit, scale, patches);
      const values = pooled(surprises, on, grid);
      const peak = values.reduce((highest, value) => (value > highest ? value : highest), 0);
      readings[`${scaleNames[scale]}Detail`] = { value: peak, map: () => onCells(surface, values, grid) };
      readings[`${scaleNames[scale]}Pattern`] = { value: mean(surprises.map(Math.sqrt)) ** 2 + leastPattern };
    }
    return readings;
  },
};
