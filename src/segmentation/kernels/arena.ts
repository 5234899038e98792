// All memory comes from one stack, which the next frame reuses. It is the module's runtime, so `new` takes from it too.

/** Throws in the host. */
declare function outOfMemory(): void;

const PAGE_BITS = 16;
const MOST_PAGES = 65535;
/** Vector loads may read past the end of the last block. */
const SLACK = 256;

let top: usize = (__heap_base + 15) & ~15;

function grow(end: u64): void {
  const needed = i64((end + SLACK) >> PAGE_BITS) + 1;
  const wanted = min<i64>(needed + needed / 4, MOST_PAGES);
  if (needed > MOST_PAGES || memory.grow(i32(wanted) - memory.size()) < 0) outOfMemory();
}

/** Blocks taken one after another lie one after another, each rounded up to 16 bytes. They are not cleared. */
// @inline
export function allocate(bytes: u64): usize {
  const start = top;
  const end = u64(start) + ((bytes + 15) & ~15);
  if (end + SLACK > u64(memory.size()) << PAGE_BITS) grow(end);
  top = usize(end);
  return start;
}

// @global
export function __alloc(bytes: usize): usize {
  return allocate(bytes);
}

export function mark(): usize {
  return top;
}

/** Frees everything taken since `mark()` gave this address. */
export function release(address: usize): void {
  top = address;
}
