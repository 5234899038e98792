// What the host calls; ../kernel-types.ts has the same list as types.
export {
  clamp,
  countAbove,
  distance,
  least,
  multiply,
  peak,
  relativeTo,
  root,
  subtract,
  total,
  where,
} from './arithmetic';
export { change, dilate, erode, fill, smooth } from './filters';
export { surprise } from './mixture';
export { crop, cropMask } from './window';
