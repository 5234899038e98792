// From the samples as stored to what they mean: alpha, palettes, white-is-zero and inks.
import type { Raster } from '../../segmentation/types.ts';
import { firstBands, pickBands } from '../bands.ts';
import { cmykToRgb } from '../cmyk.ts';
import { corrupt } from '../errors.ts';
import type { SampleType } from '../image.ts';
import { allocate, isFloat } from '../samples.ts';
import { splitAlpha, validUnless } from '../valid-pixels.ts';
import type { Directory } from './directories.ts';
import { fullScaleOf, nodataOf } from './metadata.ts';
import { type Page, unsupported } from './page.ts';
import { photometrics } from './tags.ts';

/** What a page's samples become. */
interface Meaning extends Pick<Raster, 'bands' | 'nodata' | 'fullScale'> {
  type: SampleType;
  /** In words, where it is more than plain samples. */
  kind?: string;
  convert?: (stored: Raster) => Raster;
}

const unread: Record<number, string> = {
  8: 'CIELAB',
  9: 'CIELAB',
  10: 'CIELAB',
  32803: "a camera's raw mosaic",
  32844: 'LogLuv',
  32845: 'LogLuv',
};

/** Which sample is alpha. Some writers mark every extra band so, and then none is. */
export function alphaOf(directory: Directory): number | undefined {
  const extras = directory.numbers('ExtraSamples');
  const colours = (directory.number('SamplesPerPixel') ?? 1) - extras.length;
  const [alpha, ...others] = extras.flatMap((kind, extra) => (kind === 1 || kind === 2 ? [colours + extra] : []));
  return colours > 0 && others.length === 0 ? alpha : undefined;
}

function palette(page: Page, bands: number): Meaning {
  const map = page.directory.numbers('ColorMap');
  const count = map.length / 3;
  if (
    bands !== 1 ||
    page.bits > 16 ||
    !page.type.startsWith('uint') ||
    !Number.isInteger(count) ||
    count < 2 ** page.bits
  ) {
    throw corrupt(page.name, `its palette of ${Math.floor(count)} colours does not fit its samples`);
  }
  const grey = map.every((value, entry) => value === map[entry % count]);
  // Entries should have 16 bits. Writers get there from 8 by a factor of 257 or 256, and old ones do not at all.
  const factor = map.every((value) => value % 256 === 0) ? 256 : 257;
  const narrowed = page.bits <= 8 && map.some((value) => value > 255);
  const table = Uint16Array.from(map, (value) => (narrowed ? value / factor : value));
  // On a page that is one band of many, colours are only a way to show it, and the indices are the readings.
  if (page.isBand && !grey) return { bands, type: page.type, nodata: nodataOf(page), fullScale: fullScaleOf(page) };
  const channels = grey ? 1 : 3;
  const convert = (stored: Raster): Raster => {
    const indices = stored.data as Uint8Array | Uint16Array;
    const data = allocate(page.type, indices.length * channels);
    for (let pixel = 0, at = 0; pixel < indices.length; pixel++) {
      for (let entry = indices[pixel] as number; entry < channels * count; entry += count)
        data[at++] = table[entry] as number;
    }
    return { ...stored, bands: channels, data, valid: validUnless(nodataOf(page), stored) };
  };
  return { kind: 'palette', bands: channels, type: page.type, convert };
}

function whiteIsZero(page: Page, plain: Meaning): Meaning {
  // Floats have no largest value to count down from.
  if (isFloat(page.type)) return plain;
  const top = page.type.startsWith('uint') ? (1n << BigInt(page.bits)) - 1n : -1n;
  const white = page.type.endsWith('int64') ? top : Number(top);
  const convert = (stored: Raster): Raster => {
    const from = stored.data as Uint8Array;
    const data = allocate(page.type, from.length);
    for (let at = 0; at < from.length; at++) data[at] = (white as number) - (from[at] as number);
    return { ...stored, data };
  };
  const nodata = plain.nodata === undefined ? undefined : Number(top) - plain.nodata;
  return { ...plain, kind: 'white is zero', nodata, convert };
}

function cmyk(page: Page, plain: Meaning): Meaning {
  const top = 2 ** page.bits - 1;
  const convert = (stored: Raster) => ({ ...cmykToRgb(stored, top), valid: validUnless(plain.nodata, stored) });
  return { ...plain, kind: 'CMYK', bands: 3, nodata: undefined, convert };
}

function colourMeaning(page: Page, bands: number): Meaning {
  const { name, photometric, type } = page;
  const plain = { bands, type, nodata: nodataOf(page), fullScale: fullScaleOf(page) };
  if (photometric > photometrics.yCbCr) {
    throw unsupported(name, `holds ${unread[photometric] ?? `colours of kind ${photometric}`}`);
  }
  if (photometric === photometrics.palette) return palette(page, bands);
  if (photometric === photometrics.whiteIsZero) return whiteIsZero(page, plain);
  if (photometric === photometrics.yCbCr) return { ...plain, kind: 'YCbCr' };
  const isCmyk = photometric === photometrics.inks && bands === 4 && page.directory.number('InkSet') !== 2;
  return isCmyk && (type === 'uint8' || type === 'uint16') ? cmyk(page, plain) : plain;
}

function withoutAlpha(stored: Raster, alpha: number): Raster {
  if (alpha === stored.bands - 1) return splitAlpha(stored);
  const order = [...firstBands(stored.bands).filter((band) => band !== alpha), alpha];
  return splitAlpha({ ...stored, data: pickBands(stored, order) });
}

/** Whether its alpha may be a fourth band, which only the samples can tell. */
export const hasDoubtfulAlpha = ({ bands, directory, photometric }: Page) =>
  bands === 4 &&
  alphaOf(directory) === 3 &&
  (photometric === photometrics.rgb || photometric === photometrics.blackIsZero);

/** A doubtful alpha is left among the bands. */
export const certainAlphaOf = (page: Page) => (hasDoubtfulAlpha(page) ? undefined : alphaOf(page.directory));

export function meaningOf(page: Page): Meaning {
  const alpha = certainAlphaOf(page);
  if (alpha === undefined) return colourMeaning(page, page.bands);
  const { convert = (colours) => colours, ...meaning } = colourMeaning(page, page.bands - 1);
  const kind = meaning.kind ? `${meaning.kind} with alpha` : 'with alpha';
  return { ...meaning, kind, convert: (stored) => convert(withoutAlpha(stored, alpha)) };
}
