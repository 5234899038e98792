import type { Raster } from '../segmentation/types.ts';

/** `other` pictures are there only for their marks. */
export const exampleKinds = ['sound', 'empty', 'faulty', 'other'] as const;
export type ExampleKind = (typeof exampleKinds)[number];

/** The mark that shows defects. Every other mark shows a class. */
export const defectMark = 'defect';

/** A picture to learn from. It is loaded when it is needed, since a few hundred cubes do not fit in memory together. */
export interface Example {
  name: string;
  kind: ExampleKind;
  /** Each mark is one byte a pixel, and 1 where the picture shows its class. */
  load(): Promise<{ image: Raster; marks: Record<string, Uint8Array> }>;
}
