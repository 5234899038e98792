// An object's figures by all the measures that a model holds.
import { measures } from '../measures/index.ts';
import type { Readings } from '../measures/measure.ts';
import type { Surface } from './surface.ts';

/** By measure. */
export type Fits = Record<string, { revision: number; fit: unknown }>;

/** By figure. */
export type Values = Record<string, number | undefined>;

export const readObject = (surface: Surface, fits: Fits): Readings =>
  Object.assign({}, ...Object.entries(fits).map(([name, { fit }]) => measures[name]?.read(surface, fit)));

export const valuesOf = (readings: Readings): Values =>
  Object.fromEntries(Object.entries(readings).map(([name, reading]) => [name, reading?.value]));
