// What a grade is, and the measures that it may bound.
import type { InspectedObject } from '../types.ts';

/** By measure, such as `widthMm` or `classShares.fat`. Both ends count as met, and `null` is no bound. */
export type Bounds = Record<string, number | null>;

export interface Grade {
  grade: string;
  min?: Bounds;
  /** Without a `score` here, the score limit holds. */
  max?: Bounds;
}

export type MeasuredObject = Omit<InspectedObject, 'verdict' | 'reason' | 'grade'>;

export interface MeasureContext {
  /** Whether the millimetres per pixel are given. */
  hasScale: boolean;
  /** The model's classes. */
  classes: string[];
}

export const rejectGrade = 'reject';
export const unknownClass = 'unknown';

const sizes = ['area', 'length', 'width', 'areaMm2', 'lengthMm', 'widthMm'];
const measures = [...sizes, 'score', 'defectCount', 'defectArea', 'defectShare', 'defectAreaMm2'];
const classPrefix = 'classShares.';

/** The class whose share a measure such as `classShares.fat` is. */
export const classOf = (measure: string) => measure.slice(classPrefix.length);

export const isSize = (measure: string) => sizes.includes(measure);

export const highestOf = (measure: string) =>
  measure === 'defectShare' || measure.startsWith(classPrefix) ? 1 : Infinity;

/** The rest of a sentence that starts with the measure's name, unless objects will have that measure. */
export function whyUnknown(measure: string, { hasScale, classes }: MeasureContext): string | undefined {
  if (measure.startsWith(classPrefix)) {
    if (classes.length === 0) return 'needs classes, but the model has none. Teach it with marks.';
    const known = [...classes, unknownClass];
    return known.includes(classOf(measure)) ? undefined : `names no class of the model. It has ${known.join(', ')}.`;
  }
  if (!measures.includes(measure)) return `is no measure. Use ${measures.join(', ')} or ${classPrefix}CLASS.`;
  if (measure.includes('Mm') && !hasScale) return 'is in millimetres, but there is no scale. Give --mm-per-pixel.';
  return undefined;
}

export function measureOf(object: MeasuredObject, measure: string): number {
  if (!measure.startsWith(classPrefix)) return object[measure as keyof MeasuredObject] as number;
  return object.classShares?.[classOf(measure)] ?? 0;
}
