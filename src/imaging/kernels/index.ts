// What the host calls; ../scratch.ts has the same list as types. The kernels allocate nothing.
export { transpose } from './transpose';

/** The memory from here on is the host's to lay out. */
export function firstFree(): usize {
  return (__heap_base + 63) & ~63;
}
