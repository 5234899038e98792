import type { Raster } from '../segmentation/types.ts';
import type { PreparedImage } from './frame-kind.ts';

/** `other` pictures are there only for their marks. */
export const exampleKinds = ['sound', 'empty', 'faulty', 'other'] as const;
export type ExampleKind = (typeof exampleKinds)[number];

/** The mark that shows defects. Every other mark shows a class. */
export const defectMark = 'defect';

/** The class that shows the belt. */
export const beltMark = 'belt';

/** A picture to learn from. It is loaded when it is needed, since a few hundred cubes do not fit in memory together. */
export interface Example {
  name: string;
  kind: ExampleKind;
  /** Each mark is one byte a pixel, and 1 where the picture shows its class. */
  load(): Promise<{ image: PreparedImage; marks: Record<string, Uint8Array> }>;
}

/** The same for the same samples, whatever file they came from. */
export async function fingerprintOf({ data }: Raster): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', data as BufferSource);
  return new DataView(digest).getBigUint64(0).toString(16);
}
