import type { Raster, Shape } from '../segmentation/types.ts';
import type { SampleType } from './samples.ts';

/** A file that has been read. Its name is for messages, and tells an ENVI header from its data. */
export interface ImageFile {
  name: string;
  bytes: Uint8Array;
}

/** Where an image lies on the Earth, as the GeoTIFF tags of these names hold it. */
export interface Georeferencing {
  ModelPixelScale?: number[];
  ModelTiepoint?: number[];
  ModelTransformation?: number[];
  RPCCoefficient?: number[];
  GeoKeyDirectory?: number[];
  GeoDoubleParams?: number[];
  GeoAsciiParams?: string;
}

/** What a file says about its samples. */
export interface Metadata extends Pick<Raster, 'nodata' | 'fullScale'> {
  /** In nanometres, one a band. */
  wavelengths?: number[];
  /** Those that ENVI's bad band list rules out, counted from 0. */
  badBands?: number[];
  georeferencing?: Georeferencing;
}

export interface Image extends Raster, Metadata {}

/** What an image will be once it is decoded. */
export interface Header extends Shape, Metadata {
  /** The format and its layout, in words. */
  format: string;
  type: SampleType;
}
