// Every measure, by the name that a model holds it under.
import { appearance } from './appearance.ts';
import { colour } from './colour.ts';
import { darkMarks } from './dark-marks.ts';
import { grain } from './grain.ts';
import { knownDefects } from './known-defects.ts';
import type { Figure, Measure } from './measure.ts';
import { outline } from './outline.ts';
import { structure } from './structure.ts';

export const measures: Record<string, Measure> = {
  colour,
  darkMarks,
  grain,
  structure,
  appearance,
  outline,
  knownDefects,
};

export const figures: Record<string, Figure> = Object.assign(
  {},
  ...Object.values(measures).map((measure) => measure.figures),
);
