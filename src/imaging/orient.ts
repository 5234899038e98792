// Turns an image as TIFF's `Orientation` tag says that a viewer should.
import type { Raster, Samples, Shape } from '../segmentation/types.ts';
import { allocate, typeOf } from './samples.ts';

type Size = Pick<Shape, 'width' | 'height'>;

const turnsSideways = (orientation: number) => orientation >= 5 && orientation <= 8;

export function orientedSize({ width, height }: Size, orientation: number): Size {
  return turnsSideways(orientation) ? { width: height, height: width } : { width, height };
}

function orientSamples(samples: Samples, stored: Shape, orientation: number): Samples {
  const { width, height } = orientedSize(stored, orientation);
  const { bands } = stored;
  const row = stored.width * bands;
  const leftward = [2, 3, 7, 8].includes(orientation);
  const upward = [3, 4, 6, 7].includes(orientation);
  const corner = (leftward ? row - bands : 0) + (upward ? samples.length - row : 0);
  const [alongRow, alongColumn] = [leftward ? -bands : bands, upward ? -row : row];
  const [stepX, stepY] = turnsSideways(orientation) ? [alongColumn, alongRow] : [alongRow, alongColumn];
  const turned = allocate(typeOf(samples), samples.length);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0, from = corner + y * stepY; x < width; x++, from += stepX) {
      for (let band = 0; band < bands; band++) turned[to++] = samples[from + band] as number;
    }
  }
  return turned;
}

export function orient(image: Raster, orientation: number): Raster {
  if (!(orientation >= 2 && orientation <= 8)) return image;
  return {
    ...image,
    ...orientedSize(image, orientation),
    data: orientSamples(image.data, image, orientation),
    valid: image.valid && (orientSamples(image.valid, { ...image, bands: 1 }, orientation) as Uint8Array),
  };
}
