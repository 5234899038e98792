// What a page's tags say about its samples, in TIFF's, GeoTIFF's and GDAL's conventions.
import { firstBands } from '../bands.ts';
import { gainsOf } from '../gains.ts';
import type { Gains, Georeferencing } from '../image.ts';
import { sizeOf } from '../samples.ts';
import { inNanometres } from '../wavelengths.ts';
import type { Page } from './page.ts';

export function nodataOf({ directory }: Page): number | undefined {
  const text = directory.text('GDAL_NODATA')?.trim();
  if (!text) return undefined;
  // Old versions of GDAL write the locale's decimal comma.
  return Number(text.replace(',', '.').replace(/inf(inity)?/i, 'Infinity'));
}

/** The whole range of a sample's type is every file's default, so it declares nothing. */
export function fullScaleOf({ directory, bits, type }: Page): number | undefined {
  if (!type.startsWith('uint')) return undefined;
  const top = 2 ** bits - 1;
  const declared = directory.numbers('MaxSampleValue').reduce((a, b) => Math.max(a, b), 0);
  // The tag has 16 bits, so on deeper samples its largest value is the default too.
  if (declared > 0 && declared < Math.min(top, 65535)) return declared;
  return bits < 8 * sizeOf(type) ? top : undefined;
}

/** GDAL's items, by lower-case name and then by sample. Those of the whole image are at -1. */
function gdalItems(xml: string): Map<string, Map<number, string>> {
  const items = new Map<string, Map<number, string>>();
  for (const [, attributes = '', value = ''] of xml.matchAll(/<Item\s([^<>]*)>([^<]*)<\/Item>/g)) {
    const name = /\bname="([^"]*)"/.exec(attributes)?.[1]?.toLowerCase() ?? '';
    const sample = Number(/\bsample="(\d+)"/.exec(attributes)?.[1] ?? -1);
    items.set(name, (items.get(name) ?? new Map()).set(sample, value.trim()));
  }
  return items;
}

/** In nanometres, if each of these samples has one. */
export function wavelengthsOf({ directory }: Page, samples: number[]): number[] | undefined {
  const items = gdalItems(directory.text('GDAL_METADATA') ?? '');
  const numbers = (name: string) => {
    const values = samples.map((sample) => Number(items.get(name)?.get(sample)));
    return values.every((value) => value > 0 && Number.isFinite(value)) ? values : undefined;
  };
  const units = items.get('wavelength_units');
  const given = numbers('wavelength');
  if (given) return inNanometres(given, units?.get(samples[0] as number) ?? units?.get(-1));
  const central = numbers('central_wavelength_um');
  return central && inNanometres(central, 'um');
}

/** GDAL's scales and offsets, where the bands' differ. One for all bands changes no region, so it is left unapplied. */
export function unequalGainsOf({ directory }: Page, bands: number): Gains | undefined {
  const items = gdalItems(directory.text('GDAL_METADATA') ?? '');
  const numbers = (name: string, usual: number) =>
    firstBands(bands).map((band) => Number(items.get(name)?.get(band) ?? usual));
  const lists = [numbers('scale', 1), numbers('offset', 0)] as const;
  const areUsable = lists.flat().every(Number.isFinite) && lists.some((list) => new Set(list).size > 1);
  return areUsable ? gainsOf(bands, ...lists) : undefined;
}

const placingTags = ['ModelTiepoint', 'ModelTransformation', 'RPCCoefficient', 'GeoKeyDirectory'] as const;

export function georeferencingOf({ directory }: Page): Georeferencing | undefined {
  if (placingTags.every((tag) => directory.number(tag) === undefined)) return undefined;
  const georeferencing: Georeferencing = {};
  for (const tag of [...placingTags, 'ModelPixelScale', 'GeoDoubleParams'] as const) {
    if (directory.number(tag) !== undefined) georeferencing[tag] = directory.numbers(tag);
  }
  const text = directory.text('GeoAsciiParams');
  return text ? { ...georeferencing, GeoAsciiParams: text } : georeferencing;
}
