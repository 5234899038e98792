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
export { crop, cropMask, readCells } from './cells';
export { trimToHeight, growFromSeeds, keepSeeded, markDefects } from './defects';
export { change, dilate, erode, fill, smooth } from './filters';
export { surprise } from './mixture';
export { addWholeRegions, completeObjects, measureBoxes, positiveCells } from './objects';
export { paintPixels } from './pixels';
