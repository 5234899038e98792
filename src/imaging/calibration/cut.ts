// The part of an image that is segmented: a box, and some of the bands.
import type { Raster, Samples, Shape } from '../../segmentation/types.ts';
import { firstBands, pickBands } from '../bands.ts';
import { ImageError } from '../errors.ts';
import { regridded } from '../georeferencing.ts';
import type { Image, Metadata } from '../image.ts';
import { allocate, bytesOf, typeOf } from '../samples.ts';
import { type BandRange, type BayerPattern, type Box, bandsForm, formatRange, parseBands } from './selection.ts';

export interface Selection {
  /** Demosaics a colour camera's raw frame, before all else. */
  bayer?: BayerPattern;
  /** Band numbers from 1, or wavelengths: `'1-20,35'`, `'450-700nm,850nm'`. */
  bands?: string;
  /** In the input's own pixels. */
  crop?: Box;
  /** Averages this many pixels across and down into one, after the crop. */
  bin?: number;
}

export interface Window {
  box: Box;
  /** Counted from 0. */
  bands: number[];
}

const mismatch = (message: string) => new ImageError('mismatch', message);

/** The band nearest a wavelength, which may lie past the ends by as much as the bands lie apart. */
function nearestBand(nanometres: number, wavelengths: number[]): number[] {
  const [lowest, highest] = [Math.min(...wavelengths), Math.max(...wavelengths)];
  const spacing = (highest - lowest) / Math.max(1, wavelengths.length - 1);
  if (nanometres < lowest - spacing || nanometres > highest + spacing) return [];
  const distances = wavelengths.map((wavelength) => Math.abs(wavelength - nanometres));
  return [distances.indexOf(Math.min(...distances))];
}

function bandsIn(range: BandRange, { bands, wavelengths }: Shape & Metadata): number[] {
  const { from, to } = range;
  const asked = `The bands ${formatRange(range)} were asked for, but the image`;
  const all = firstBands(bands);
  if (!range.inNanometres) {
    if (to > bands) throw mismatch(`${asked} has ${bands}.${wavelengths ? ' Wavelengths end in nm.' : ''}`);
    return all.slice(from - 1, to);
  }
  if (!wavelengths) throw mismatch(`${asked} names no wavelengths. Give band numbers, from 1 to ${bands}.`);
  const isWithin = (band: number) => (wavelengths[band] as number) >= from && (wavelengths[band] as number) <= to;
  const found = from === to ? nearestBand(from, wavelengths) : all.filter(isWithin);
  if (found.length > 0) return found;
  throw mismatch(`${asked} has none there. Its bands run from ${wavelengths[0]} to ${wavelengths.at(-1)} nm.`);
}

function chooseBands(image: Shape & Metadata, written?: string): number[] {
  const ranges = written === undefined ? undefined : parseBands(written);
  if (written !== undefined && !ranges) throw mismatch(`The bands are ${JSON.stringify(written)}: ${bandsForm}.`);
  const chosen = new Set(ranges?.flatMap((range) => bandsIn(range, image)) ?? firstBands(image.bands));
  for (const band of image.badBands ?? []) chosen.delete(band);
  if (chosen.size === 0) throw mismatch("The header's bad band list (bbl) rules out every band that was asked for.");
  return [...chosen];
}

/** What a selection means for one image. Bad bands are always left out. */
export function windowOf(image: Shape & Metadata, { bands, crop }: Selection): Window {
  const box = crop ?? { x: 0, y: 0, width: image.width, height: image.height };
  const fits = (start: number, length: number, limit: number) =>
    Number.isInteger(start) && Number.isInteger(length) && start >= 0 && length > 0 && start + length <= limit;
  if (!fits(box.x, box.width, image.width) || !fits(box.y, box.height, image.height)) {
    const asked = `The crop is ${box.width} × ${box.height} pixels from ${box.x},${box.y}`;
    throw mismatch(`${asked}, which is not within the image's ${image.width} × ${image.height}.`);
  }
  return { box, bands: chooseBands(image, bands) };
}

export const keepsAllBands = ({ bands }: Shape, window: Window) =>
  window.bands.length === bands && window.bands.every((band, index) => band === index);

/** `samples` are those of an image `imageWidth` pixels wide. */
export function cropSamples<Kind extends Samples>(samples: Kind, imageWidth: number, bands: number, box: Box): Kind {
  const length = box.width * box.height * bands;
  if (length === samples.length) return samples;
  const cropped = allocate(typeOf(samples), length);
  const [source, target] = [bytesOf(samples), bytesOf(cropped)];
  const pixelBytes = bands * samples.BYTES_PER_ELEMENT;
  for (let row = 0; row < box.height; row++) {
    const from = ((box.y + row) * imageWidth + box.x) * pixelBytes;
    source.copy(target, row * box.width * pixelBytes, from, from + box.width * pixelBytes);
  }
  return cropped as Kind;
}

export function cutSamples(image: Raster, window: Window): Samples {
  const { box } = window;
  const data = cropSamples(image.data, image.width, image.bands, box);
  return keepsAllBands(image, window) ? data : pickBands({ ...box, bands: image.bands, data }, window.bands);
}

export function cut(image: Image, window: Window): Image {
  const { box, bands } = window;
  const { valid, wavelengths, georeferencing } = image;
  return {
    ...image,
    width: box.width,
    height: box.height,
    bands: bands.length,
    data: cutSamples(image, window),
    valid: valid && cropSamples(valid, image.width, 1, box),
    wavelengths: wavelengths && bands.map((band) => wavelengths[band] as number),
    badBands: undefined,
    georeferencing: georeferencing && regridded(georeferencing, box),
  };
}
