import type { Raster, Shape } from '../segmentation/types.ts';

export type SampleType = `${'int' | 'uint'}${8 | 16 | 32 | 64}` | `float${32 | 64}`;

/** A file that has been read. Its name is for messages, and tells an ENVI header from its data. */
export interface ImageFile {
  name: string;
  bytes: Uint8Array;
}

/** A file that is read piece by piece, for its header's sake. */
export interface FileView {
  name: string;
  size: number;
  /** Gives fewer bytes only where the file ends. */
  read(offset: number, length: number): Promise<Uint8Array>;
}

export const viewOf = ({ name, bytes }: ImageFile): FileView => ({
  name,
  size: bytes.length,
  read: async (offset, length) => bytes.subarray(offset, offset + length),
});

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
  /** The exposure time, in the camera's own unit. */
  exposure?: number;
  /** What was left out or assumed while it was read, each as a sentence. */
  notes?: string[];
}

/** Nothing where there is no note, so that an ordinary image has no `notes`. */
export function joinNotes(...notes: (string[] | string | undefined | false)[]): string[] | undefined {
  const given = [...new Set(notes.flat())].filter((note) => typeof note === 'string');
  return given.length > 0 ? given : undefined;
}

export interface Image extends Raster, Metadata {}

/** What an image will be once it is decoded. */
export interface Header extends Shape, Metadata {
  /** The format and its layout, in words. */
  format: string;
  type: SampleType;
}

/** One number a band in each. */
export interface Gains {
  factors: number[];
  offsets: number[];
}

/** With what only the file's own readers and the feed need. */
export interface StoredHeader extends Header {
  /** The length that the whole file must have, where the header fixes one. */
  fileBytes?: number;
  /** A TIFF's pages of the image's size. */
  pages?: number;
  /** Where the pixels of a TIFF's last page end. Tags may follow them. */
  pixelsEnd?: number;
  /** Only the pixels tell whether the last of its `bands` is transparency, and so no band. */
  mayHaveAlpha?: boolean;
  /** As EXIF numbers it, where the file gives one. The size is that after turning. */
  orientation?: number;
  /** A decoder passes them on with its image, and `decodeImage` applies them. */
  gains?: Gains;
}

/** What each format's module exports. Both throw an `ImageError`, and call `checkShape` before they allocate. */
export interface Decoder {
  readHeader(file: FileView): Promise<StoredHeader>;
  /** Leaves the file's bytes as they are, though the samples may share their memory. */
  decode(file: ImageFile): Promise<Image>;
}

/** The part of a header that its image carries. */
export function metadataIn(header: StoredHeader): Shape & Metadata {
  const {
    format: _format,
    type: _type,
    fileBytes: _bytes,
    pages: _pages,
    pixelsEnd: _end,
    mayHaveAlpha: _alpha,
    orientation: _turn,
    ...carried
  } = header;
  return carried;
}
