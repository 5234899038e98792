import type { Raster } from '../segmentation/types.ts';

/** A file that has been read. Its name is for messages, and tells an ENVI header from its data. */
export interface ImageFile {
  name: string;
  bytes: Uint8Array;
}

export interface Image extends Raster {
  /** In nanometres, one a band. */
  wavelengths?: number[];
}
