// What every measure is. It is fitted on examples, and gives one or more named figures for an object.
import type * as z from 'zod/mini';
import type { Plane } from '../planes/planes.ts';
import type { Surface } from '../verdict/surface.ts';

export interface Reading {
  /** Over 0, and higher where the object is less like sound goods. Only its ratio to theirs counts. */
  value: number;
  /** Where on the object that is, on the scale of `value`. A figure of the whole object has none. */
  map?: () => Plane;
}

/** By figure. One that the object does not show is left out. */
export type Readings = Record<string, Reading | undefined>;

export interface Figure {
  /** Why an object is rejected when this figure is its worst, in plain words. */
  cause: string;
  /** What it looks at: one place on the object, all of its surface, or its outline. */
  extent: 'part' | 'whole' | 'outline';
  /** Its map follows single cells, so it is the first choice for outlining. */
  isSharp?: boolean;
  /** How much it counts before faulty examples say otherwise. */
  weight: number;
}

export interface Measure<Fit = unknown, Sample = unknown> {
  /** Raise it with any change that would make a stored fit read differently. */
  revision: number;
  figures: Record<string, Figure>;
  /** It is fitted only where there are faulty examples. */
  needsFaulty?: boolean;
  schema(channels: number): z.ZodMiniType<Fit>;
  /** What fitting needs of one of `count` objects. `unmarked` is 0 on the defects that were marked on a faulty one. */
  sample(surface: Surface, count: number, unmarked?: Plane): Sample;
  /** Plain JSON, or nothing where the examples do not allow this measure. */
  fit(sound: Sample[], faulty: Sample[]): Fit | undefined;
  read(surface: Surface, fit: Fit): Readings;
}

/** The highest value of a map, and at least `least`. */
export function peakOf({ planes }: Surface, draw: () => Plane, least = 0): Reading {
  const map = planes.only(draw);
  return { value: Math.max(planes.peak(map), least), map: () => map };
}
