// `regions.geojson`: each region as a polygon, with its measures.
import type { InspectedRegion, Inspection } from '../grading/types.ts';
import { systemNameOf } from './coordinate-system.ts';
import { type Affine, affineOf } from './georeferencing.ts';
import type { Georeferencing } from './image.ts';
import { type Ring, traceOutlines } from './outlines.ts';

const geojsonVersion = 1;
// Coordinates with no system named would be taken for longitudes and latitudes.
const unknownSystem = 'LOCAL_CS["unknown"]';
const pixelSystem = 'LOCAL_CS["pixels",UNIT["pixel",1]]';
const inPixels: Affine = [0, 1, 0, 0, 0, 1];

/** GeoJSON wants a ring closed, and an outer one anticlockwise where y rises upwards. */
function positionsOf(
  ring: Ring,
  [east, eastPerColumn, eastPerRow, north, northPerColumn, northPerRow]: Affine,
): number[][] {
  const positions = [];
  for (let at = 0; at <= ring.length; at += 2) {
    const [x, y] = [ring[at % ring.length] as number, ring[(at + 1) % ring.length] as number];
    positions.push([east + x * eastPerColumn + y * eastPerRow, north + x * northPerColumn + y * northPerRow]);
  }
  return eastPerColumn * northPerRow < eastPerRow * northPerColumn ? positions.reverse() : positions;
}

/** Flat, so that a GIS shows each as a column. The polygon itself tells the box and the neighbours. */
function propertiesOf({ box: _box, neighbours: _neighbours, centroid, ...measures }: InspectedRegion) {
  return { ...measures, centroidX: centroid.x, centroidY: centroid.y };
}

/** In the map's coordinates where the image lies on a regular grid of them, and else in the label map's pixels. */
export function encodeGeojson(inspection: Inspection, georeferencing?: Georeferencing): Uint8Array {
  const affine = georeferencing && affineOf(georeferencing);
  const system = affine ? (systemNameOf(georeferencing) ?? unknownSystem) : pixelSystem;
  const head = {
    type: 'FeatureCollection',
    version: geojsonVersion,
    units: affine ? 'map' : 'pixels',
    crs: { type: 'name', properties: { name: system } },
  };
  const outlines = traceOutlines(inspection);
  // Feature by feature, since the whole may be longer than a string can be.
  const features = inspection.regions.map((region, index) => {
    const coordinates = outlines[region.label - 1]?.map((ring) => positionsOf(ring, affine ?? inPixels));
    const feature = {
      type: 'Feature',
      id: region.label,
      properties: propertiesOf(region),
      geometry: { type: 'Polygon', coordinates },
    };
    return Buffer.from(`${index > 0 ? ',' : ''}\n${JSON.stringify(feature)}`);
  });
  return Buffer.concat([
    Buffer.from(`${JSON.stringify(head).slice(0, -1)},"features":[`),
    ...features,
    Buffer.from('\n]}\n'),
  ]);
}
