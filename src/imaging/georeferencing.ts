// What an image's GeoTIFF tags say of its pixels' places.
import type { Georeferencing } from './image.ts';

export const geoKeys = {
  modelType: 1024,
  rasterType: 1025,
  geographicType: 2048,
  projectedType: 3072,
  projectedCitation: 3073,
};

/** A key's value, where that is one whole number. */
export function geoKeyOf({ GeoKeyDirectory: directory = [] }: Georeferencing, key: number): number | undefined {
  for (let at = 4; at < directory.length; at += 4)
    if (directory[at] === key && directory[at + 1] === 0) return directory[at + 3];
}

const pixelIsPoint = 2;

/** How far from the first pixel's corner the tags count from, in pixels. */
export const originOf = (georeferencing: Georeferencing) =>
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
