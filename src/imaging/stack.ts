// Several images of one size as the bands of one.
import type { Shape } from '../segmentation/types.ts';
import { pickBands } from './bands.ts';
import { ImageError } from './errors.ts';
import { type Header, type Image, joinNotes, type Metadata, metadataIn, type SampleType } from './image.ts';
import { interleavePlanes } from './interleave.ts';
import { checkShape } from './limits.ts';
import { bothValid } from './valid-pixels.ts';

type Layer = Shape & Metadata & { name: string; type: SampleType };

function checkAlike(first: Layer, layer: Layer): void {
  const describe = ({ width, height, type, nodata }: Layer) =>
    `${width} × ${height} (${type}${nodata === undefined ? '' : `, nodata ${nodata}`})`;
  if (describe(layer) === describe(first)) return;
  const finding = `${layer.name} is ${describe(layer)}, but ${first.name} is ${describe(first)}`;
  throw new ImageError('mismatch', `${finding}. A stack's files must be alike: move any others out of its folder.`);
}

export function stackHeader(layers: Layer[]): Header {
  const first = layers[0] as Layer;
  const { width, height, type, nodata, georeferencing } = first;
  const badBands: number[] = [];
  let bands = 0;
  for (const layer of layers) {
    checkAlike(first, layer);
    badBands.push(...(layer.badBands ?? []).map((band) => bands + band));
    bands += layer.bands;
  }
  checkShape(`The stack from ${first.name}`, { width, height, bands }, type);
  const wavelengths = layers.flatMap((layer) => layer.wavelengths ?? []);
  const fullScale = Math.max(...layers.map((layer) => layer.fullScale ?? Infinity));
  return {
    format: `a stack of ${layers.length} images`,
    width,
    height,
    bands,
    type,
    nodata,
    georeferencing,
    notes: joinNotes(...layers.map((layer) => layer.notes)),
    wavelengths: wavelengths.length === bands ? wavelengths : undefined,
    badBands: badBands.length > 0 ? badBands : undefined,
    fullScale: fullScale < Infinity ? fullScale : undefined,
  };
}

/** A pixel is valid where it is so in all. */
export function stackImages(header: Header, images: Image[]): Image {
  const planes = images.flatMap((image) =>
    image.bands === 1 ? [image.data] : Array.from({ length: image.bands }, (_, band) => pickBands(image, [band])),
  );
  const valid = images.map((image) => image.valid).reduce(bothValid);
  return { ...metadataIn(header), data: interleavePlanes(planes, header.type), valid };
}
