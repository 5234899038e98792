// What the host calls; ../kernel-types.ts has the same list as types.
export { trimToHeight, growFromSeeds, keepStrong, markDefects } from './defects';
