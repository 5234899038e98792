// One score from all of an object's figures.
import * as z from 'zod/mini';
import { positive } from '../statistics/schemas.ts';
import type { Values } from './readings.ts';

/** A figure's median on sound objects, the value at which it would reject an object by itself, and how much it counts. */
const scaleSchema = z
  .strictObject({ usual: positive(), limit: positive(), weight: z.optional(positive()) })
  .check(z.refine(({ usual, limit }) => limit > usual, 'a limit must be over its usual value'));
export type Scale = z.infer<typeof scaleSchema>;

export const calibrationSchema = z.strictObject({
  /** By figure. One is absent where most sound objects do not show it. */
  scales: z.record(z.string(), scaleSchema),
  /** Of the norm that joins the figures. The higher it is, the more the worst one decides alone. */
  power: z.number().check(z.gte(1)),
  /** That norm on the median sound object. It is 1 at the limit. */
  typical: z.number().check(z.gte(0), z.lt(1)),
});
export type Calibration = z.infer<typeof calibrationSchema>;

/** 0 up to the usual value and 1 at the limit, on a scale of ratios. What is no number is never taken for sound. */
export function excessOf(value: number | undefined, scale: Scale | undefined): number {
  if (value === undefined || !scale) return 0;
  const bounded = value < Number.MAX_VALUE ? Math.max(value, scale.usual) : Number.MAX_VALUE;
  return (Math.log(bounded) - Math.log(scale.usual)) / Math.log(scale.limit / scale.usual);
}

export const valueAt = (excess: number, { usual, limit }: Scale) => usual * (limit / usual) ** excess;

/** Several figures that are each somewhat high count for more than one of them. */
export function normOf(excesses: number[], power: number): number {
  const worst = Math.max(0, ...excesses);
  return worst && worst * excesses.reduce((sum, excess) => sum + (excess / worst) ** power, 0) ** (1 / power);
}

/** An object that the frame's edge cuts, or that touches another, lacks some figures. The rest stand in for those, so that it passes no more easily. */
export function joinFigures(values: Values, scales: Calibration['scales'], power: number): number {
  const shown = Object.keys(scales).filter((name) => values[name] !== undefined);
  const weightOf = (names: string[]) =>
    normOf(
      names.map((name) => scales[name]?.weight ?? 1),
      power,
    );
  const excesses = shown.map((name) => excessOf(values[name], scales[name]));
  return shown.length && (normOf(excesses, power) * weightOf(Object.keys(scales))) / weightOf(shown);
}

/** Under 0.1 for the typical sound object, and 1 at the model's limit. Those that are plainer than typical keep their order. */
export function scoreOf(values: Values, { scales, power, typical }: Calibration): number {
  const norm = joinFigures(values, scales, power);
  return Math.max((norm - typical) / (1 - typical), norm / 10);
}

/** Of these figures, the one that is most past its usual value. */
export function worstOf(names: string[], values: Values, { scales }: Calibration): string | undefined {
  const excess = (name: string) => excessOf(values[name], scales[name]);
  return names.filter(excess).sort((a, b) => excess(b) - excess(a))[0];
}
