// GeoTIFF's keys, and the coordinate system that they describe.
import type { Georeferencing } from './image.ts';

export const geoKeys = {
  modelType: 1024,
  rasterType: 1025,
  geographicType: 2048,
  semiMajorAxis: 2057,
  semiMinorAxis: 2058,
  inverseFlattening: 2059,
  projectedType: 3072,
  projectedCitation: 3073,
  projectionMethod: 3075,
  linearUnit: 3076,
};
export const modelTypes = { projected: 1, geographic: 2 };
export const userDefined = 32767;
/** The way in which GDAL and ArcGIS carry the well-known text of a system that has no code. */
export const wellKnownTextPrefix = 'ESRI PE String = ';

/** The value of a key that holds one number. A whole one stands in the directory, and any other among the doubles. */
export function geoKeyOf(
  { GeoKeyDirectory: directory = [], GeoDoubleParams: doubles }: Georeferencing,
  key: number,
): number | undefined {
  for (let at = 4; at < directory.length; at += 4) {
    const value = directory[at + 3] as number;
    if (directory[at] === key) return directory[at + 1] === 0 ? value : doubles?.[value];
  }
}

/** PROJ's names for GeoTIFF's codes. */
const projections: Record<number, string> = { 1: 'tmerc', 8: 'lcc', 10: 'laea', 11: 'aea', 12: 'aeqd', 24: 'sinu' };
const datums: Record<number, string> = { 4326: 'WGS84', 4269: 'NAD83', 4267: 'NAD27' };
const units: Record<number, [name: string, metres: number]> = {
  9001: ['m', 1],
  9002: ['ft', 0.3048],
  9003: ['us-ft', 1200 / 3937],
};

/** A projection that the keys spell out, as a PROJ string. */
function spelledOut(georeferencing: Georeferencing): string | undefined {
  const firstOf = (...keys: number[]) =>
    keys.map((key) => geoKeyOf(georeferencing, key)).find((value) => value !== undefined);
  const proj = projections[firstOf(geoKeys.projectionMethod) ?? 0];
  const [unit, metres = 1] = units[firstOf(geoKeys.linearUnit) ?? 9001] ?? [];
  const datum = datums[firstOf(geoKeys.geographicType) ?? 0];
  const [a, b, rf] = [geoKeys.semiMajorAxis, geoKeys.semiMinorAxis, geoKeys.inverseFlattening].map((key) =>
    firstOf(key),
  );
  if (!proj || !unit || !(datum ?? a)) return undefined;
  const parameters = {
    proj,
    lat_1: firstOf(3078),
    lat_2: firstOf(3079),
    // Each of these has keys for a natural origin, a false one and a centre.
    lon_0: firstOf(3080, 3084, 3088),
    lat_0: firstOf(3081, 3085, 3089),
    x_0: metres * (firstOf(3082, 3086, 3090) ?? 0),
    y_0: metres * (firstOf(3083, 3087, 3091) ?? 0),
    k: firstOf(3092, 3093),
    ...(datum ? { datum } : rf ? { a, rf } : { a, b: b ?? a }),
    units: unit,
  };
  return Object.entries(parameters)
    .flatMap(([name, value]) => (value === undefined ? [] : `+${name}=${value}`))
    .join(' ');
}

/** The coordinate system as GDAL takes it in GeoJSON: by its EPSG code, as well-known text, or as a PROJ string. */
export function systemNameOf(georeferencing: Georeferencing): string | undefined {
  const isGeographic = geoKeyOf(georeferencing, geoKeys.modelType) === modelTypes.geographic;
  const code = geoKeyOf(georeferencing, isGeographic ? geoKeys.geographicType : geoKeys.projectedType);
  // EPSG's own definition of WGS 84 has the latitude first.
  if (code === 4326) return 'urn:ogc:def:crs:OGC:1.3:CRS84';
  if (code && code !== userDefined) return `urn:ogc:def:crs:EPSG::${code}`;
  return georeferencing.GeoAsciiParams?.split(wellKnownTextPrefix)[1]?.split('|')[0] ?? spelledOut(georeferencing);
}
