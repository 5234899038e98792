// What an image's GeoTIFF tags say of its pixels' places.
import { geoKeyOf, geoKeys } from './coordinate-system.ts';
import type { Georeferencing } from './image.ts';

const pixelIsPoint = 2;

/** How far from the first pixel's corner the tags count from, in pixels. */
const originOf = (georeferencing: Georeferencing) =>
  geoKeyOf(georeferencing, geoKeys.rasterType) === pixelIsPoint ? 0.5 : 0;

/** For a grid that starts at the pixel `x`, `y`, and whose pixels are `bin` times as wide. Each place stays where it was. */
export function regridded(georeferencing: Georeferencing, { x, y }: { x: number; y: number }, bin = 1): Georeferencing {
  const {
    ModelPixelScale: scale,
    ModelTiepoint: ties,
    ModelTransformation: matrix,
    RPCCoefficient: rpc,
  } = georeferencing;
  /** Where the new grid counts from, as the old one counts. */
  const startOf = (origin: number) => [x, y].map((corner) => corner + origin * (bin - 1)) as [number, number];
  const [left, top] = startOf(originOf(georeferencing));
  // An RPC counts from the first pixel's centre.
  const [rpcLeft, rpcTop] = startOf(0.5);
  /** Where the offsets and the scales of line and sample stand among an RPC's values. */
  const rpcStarts: Record<number, number> = { 2: rpcTop, 3: rpcLeft, 7: 0, 8: 0 };
  const recounted = (value: number, start?: number) => (start === undefined ? value : (value - start) / bin);
  const inMatrix = (value: number, at: number, all: number[]) => {
    if (at % 4 < 2) return value * bin;
    return at % 4 === 3 ? value + (all[at - 3] as number) * left + (all[at - 2] as number) * top : value;
  };
  return {
    ...georeferencing,
    ...(scale && { ModelPixelScale: scale.map((size, axis) => (axis < 2 ? size * bin : size)) }),
    ...(ties && { ModelTiepoint: ties.map((value, at) => recounted(value, [left, top][at % 6])) }),
    ...(matrix && { ModelTransformation: matrix.map(inMatrix) }),
    ...(rpc && { RPCCoefficient: rpc.map((value, at) => recounted(value, rpcStarts[at])) }),
  };
}

/** From a pixel's corner to its place on the map, in the order of GDAL's geotransform. */
export type Affine = [
  east: number,
  eastPerColumn: number,
  eastPerRow: number,
  north: number,
  northPerColumn: number,
  northPerRow: number,
];

/** Nothing where the image is placed only by control points or by an RPC. */
export function affineOf(georeferencing: Georeferencing): Affine | undefined {
  const { ModelPixelScale: [width, height] = [], ModelTiepoint: ties, ModelTransformation: matrix } = georeferencing;
  const [column = 0, row = 0, , tiedEast = 0, tiedNorth = 0] = ties ?? [];
  // GDAL takes a negative height for a writer's slip, and the rows as running south all the same.
  const scaled = ties &&
    width &&
    height && [width, 0, 0, tiedEast - column * width, 0, -Math.abs(height), 0, tiedNorth + row * Math.abs(height)];
  const rows = scaled || matrix;
  if (!rows) return undefined;
  const origin = originOf(georeferencing);
  const axis = ([perColumn = 0, perRow = 0, , start = 0]: number[]) =>
    [start - origin * (perColumn + perRow), perColumn, perRow] as const;
  return [...axis(rows), ...axis(rows.slice(4))];
}
