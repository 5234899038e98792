import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeGeojson } from '../../src/imaging/geojson.ts';
import { segment } from '../../src/segmentation/index.ts';
import { grid } from '../support/scenes.ts';

const geojsonOf = (segmentation, georeferencing?) => JSON.parse(String(encodeGeojson(segmentation, georeferencing)));
const sidesOf = (ring) => ring.slice(1).map((to, at) => [ring[at], to]);
const signedArea = (ring) => sidesOf(ring).reduce((sum, [[x, y], [toX, toY]]) => sum + x * toY - toX * y, 0) / 2;
const crossings = (rings, x, y) =>
  rings
    .flatMap(sidesOf)
    .filter(
      ([from, to]) =>
        from[1] > y !== to[1] > y && from[0] + ((y - from[1]) * (to[0] - from[0])) / (to[1] - from[1]) > x,
    ).length;

const northUp = { ModelPixelScale: [2, 3, 0], ModelTiepoint: [1, 1, 0, 102, 497, 0] };
/** Each with the place of a point that is given in pixels. */
const placings = [
  [undefined, (x, y) => [x, y]],
  [northUp, (x, y) => [100 + 2 * x, 500 - 3 * y]],
  [{ ...northUp, GeoKeyDirectory: [1, 1, 0, 1, 1025, 0, 1, 2] }, (x, y) => [99 + 2 * x, 501.5 - 3 * y]],
  [{ ModelTransformation: [2, 1, 0, 100, -1, 3, 0, 500] }, (x, y) => [100 + 2 * x + y, 500 - x + 3 * y]],
] as const;

test('the polygons are simple, wound as GeoJSON asks, and cover just the pixels of their regions', async () => {
  const rows = fc.integer({ min: 1, max: 10 }).chain((width) =>
    fc.array(fc.array(fc.constantFrom(0, 90, 200, 200, 200), { minLength: width, maxLength: width }), {
      minLength: 1,
      maxLength: 10,
    }),
  );
  let holes = 0;
  const covers = async (samples, regions, [georeferencing, place]) => {
    fc.pre(samples.flat().some(Boolean));
    const segmentation = await segment({ ...grid(samples), nodata: 0 }, { method: 'ward', regions });
    const { width, labels } = segmentation;
    const { features } = geojsonOf(segmentation, georeferencing);
    const burnt = [...labels].map((_, pixel) => {
      const [x, y] = place((pixel % width) + 0.5, Math.floor(pixel / width) + 0.5);
      return features.filter(({ geometry }) => crossings(geometry.coordinates, x, y) % 2).map(({ id }) => id);
    });
    expect(burnt).toEqual([...labels].map((label) => (label ? [label] : [])));
    for (const { coordinates } of features.map(({ geometry }) => geometry)) {
      holes += coordinates.length - 1;
      expect(coordinates.map((ring) => signedArea(ring) > 0)).toEqual(coordinates.map((_, index) => index === 0));
      for (const ring of coordinates)
        expect([ring.at(-1), new Set(ring.map(String)).size]).toEqual([ring[0], ring.length - 1]);
    }
  };
  await fc.assert(fc.asyncProperty(rows, fc.integer({ min: 1, max: 12 }), fc.constantFrom(...placings), covers), {
    numRuns: 150,
  });
  expect(holes).toBeGreaterThan(20);
});

test("the file names its version and coordinate system, and has each region's measures", async () => {
  const segmentation = await segment(grid([[5, 5]]));
  Object.assign(segmentation.regions[0], { object: 1, defect: true, class: '"fat"' });
  expect(geojsonOf(segmentation)).toMatchObject({
    version: 1,
    units: 'pixels',
    crs: { properties: { name: 'LOCAL_CS["pixels",UNIT["pixel",1]]' } },
    features: [
      { properties: { label: 1, area: 2, mean: [5], centroidX: 0.5, object: 1, defect: true, class: '"fat"' } },
    ],
  });
  const systemOf = (keys, more = {}) =>
    geojsonOf(segmentation, { ...northUp, GeoKeyDirectory: [1, 1, 0, 2, ...keys], ...more }).crs?.properties.name;
  expect(systemOf([1024, 0, 1, 1, 3072, 0, 1, 32611])).toBe('urn:ogc:def:crs:EPSG::32611');
  expect(systemOf([1024, 0, 1, 2, 2048, 0, 1, 4326])).toBe('urn:ogc:def:crs:OGC:1.3:CRS84');
  expect(systemOf([1024, 0, 1, 32767], { GeoAsciiParams: 'ESRI PE String = PROJCS[]|' })).toBe('PROJCS[]');
  // A projection of its own is not the geographic system that it stands on.
  expect(systemOf([1024, 0, 1, 1, 2048, 0, 1, 4326, 3072, 0, 1, 32767])).toBe('LOCAL_CS["unknown"]');
  const keys = [2048, 0, 1, 4326, 3072, 0, 1, 32767, 3075, 0, 1, 10, 3088, 34736, 1, 1, 3089, 34736, 1, 0];
  expect(systemOf(keys, { GeoDoubleParams: [50, 11.5] })).toBe(
    '+proj=laea +lon_0=11.5 +lat_0=50 +x_0=0 +y_0=0 +datum=WGS84 +units=m',
  );
});
