import { allocate } from './arena';

const SLAB_BYTES: u32 = 16384;
const CACHE_LINE: usize = 64;

/** Blocks of one size that are handed back and used again while they are still in the cache. */
@unmanaged
export class Pool {
  private free: usize = 0;

  constructor(private blockBytes: u32) {}

  @inline take(): usize {
    if (!this.free) this.addSlab();
    const block = this.free;
    this.free = load<usize>(block);
    return block;
  }

  @inline give(block: usize): void {
    store<usize>(block, this.free);
    this.free = block;
  }

  private addSlab(): void {
    const count = max(1, SLAB_BYTES / this.blockBytes);
    const slab = (allocate(u64(count) * this.blockBytes + CACHE_LINE) + CACHE_LINE - 1) & ~(CACHE_LINE - 1);
    for (let i = count; i > 0; i--) this.give(slab + (i - 1) * this.blockBytes);
  }
}
