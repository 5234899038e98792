// What the pipeline finds in a frame. The page's script uses it too, so it imports only types.
import type { Inspection } from '../grading/types.ts';
import type { Recipe } from './recipe.ts';

/** The part of a result that the image and the recipe decide. */
export interface Findings extends Omit<Inspection, 'labels' | 'timingsMs'> {
  bands: number;
  /** In nanometres, one a band. */
  wavelengths?: number[];
  /** Each band's number in the input, from 1, where they are not simply all. */
  sourceBands?: number[];
  /** The part of the input that was segmented. The label map and the regions' places are within it. */
  crop?: Recipe['crop'];
  /** How many of the input's pixels, each way, were averaged into one. */
  bin?: number;
  /** What was odd about the input, and what was done about it. */
  notes?: string[];
  /** Those that were applied: a capture's own by address, and those of `--white` and `--dark` by name. */
  references?: { white?: string; dark?: string };
  /** The name of the label map's file. */
  labels: string;
}

/** The figures of a frame that its summary keeps. Each is a column of `export`. */
export const measures = [
  'width',
  'height',
  'bands',
  'fullScale',
  'regionCount',
  'S',
  'Si',
  'Se',
  'peakS',
  'borsotti',
  'salientCount',
  'salientArea',
] as const;
