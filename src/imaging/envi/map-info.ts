// ENVI's `map info` as GeoTIFF tags.
import { geoKeys as keys, modelTypes, userDefined, wellKnownTextPrefix } from '../coordinate-system.ts';
import type { Georeferencing } from '../image.ts';
import { tags } from '../tiff/tags.ts';
import type { Fields } from './fields.ts';

const { projected, geographic } = modelTypes;
const pixelIsArea = [keys.rasterType, 0, 1, 1];

/** EPSG's codes for a datum, and for its UTM zones less the zone's number. */
const datums: Record<string, { code: number; north: number; south?: number; zones: number }> = {
  'wgs-84': { code: 4326, north: 32600, south: 32700, zones: 60 },
  'north america 1983': { code: 4269, north: 26900, zones: 23 },
  'north america 1927': { code: 4267, north: 26700, zones: 22 },
};

const directoryOf = (...entries: number[][]) => [1, 1, 0, entries.length, ...entries.flat()];
const byCode = (model: number, key: number, code: number) => ({
  GeoKeyDirectory: directoryOf([keys.modelType, 0, 1, model], pixelIsArea, [key, 0, 1, code]),
});

function systemOf(projection: string, details: string[], wellKnownText?: string): Georeferencing {
  const datum = datums[details.find((detail) => Object.hasOwn(datums, detail)) ?? ''];
  if (datum && projection.startsWith('geographic')) return byCode(geographic, keys.geographicType, datum.code);
  const inMetres = details.every((detail) => !detail.startsWith('units') || /=\s*meters$/.test(detail));
  if (datum && projection === 'utm' && inMetres) {
    const zone = Number(details[0]);
    const base = details[1] === 'south' ? datum.south : datum.north;
    if (base && zone >= 1 && zone <= datum.zones) return byCode(projected, keys.projectedType, base + zone);
  }
  if (!wellKnownText) return {};
  const GeoAsciiParams = `${wellKnownTextPrefix}${wellKnownText.replace(/[^ -~]/g, '')}|`;
  const citation = [keys.projectedCitation, tags.GeoAsciiParams, GeoAsciiParams.length, 0];
  return { GeoKeyDirectory: directoryOf([keys.modelType, 0, 1, userDefined], pixelIsArea, citation), GeoAsciiParams };
}

export function georeferencingOf(fields: Fields): Georeferencing | undefined {
  const [projection = '', ...items] = (fields.text('map info') ?? '')
    .split(',')
    .map((item) => item.trim().toLowerCase());
  const numbers = items.slice(0, 6).map(Number);
  if (projection === 'arbitrary' || numbers.length < 6 || !numbers.every(Number.isFinite)) return undefined;
  const [column, row, east, north, width, height] = numbers as [number, number, number, number, number, number];
  const details = items.slice(6);
  const system = systemOf(projection, details, fields.text('coordinate system string'));

  const degrees = Number(details.find((detail) => detail.startsWith('rotation'))?.split('=')[1]);
  // ENVI counts pixels from 1.
  if (!degrees)
    return { ModelPixelScale: [width, height, 0], ModelTiepoint: [column - 1, row - 1, 0, east, north, 0], ...system };
  // The rest places the raster as GDAL does, so that a map viewer shows the labels on it.
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  // Half a turn stands for rows that run north, while the columns still run east.
  const isSouthUp = Math.abs(degrees) === 180;
  const ModelTransformation = [
    [...(isSouthUp ? [width, 0] : [cos * width, sin * width]), 0, east - (column - 1) * width],
    [...(isSouthUp ? [0, height] : [sin * height, -cos * height]), 0, north + (row - 1) * height],
    [0, 0, 0, 0],
    [0, 0, 0, 1],
  ].flat();
  return { ModelTransformation, ...system };
}
