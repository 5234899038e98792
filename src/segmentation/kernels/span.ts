import { allocate } from './arena';

// @inline
function itemBytes<T>(): usize {
  return isReference<T>() ? offsetof<T>() : sizeof<T>();
}

/** An address read as an array with no length and no checks. Items of a class lie in it whole, one after another. */
@unmanaged
@final
export class Span<T> {
  @inline @operator('[]') get(index: i32): T {
    if (isReference<T>()) return changetype<T>(this.addressOf(index));
    return load<T>(this.addressOf(index));
  }

  @inline @operator('[]=') set(index: i32, value: T): void {
    if (isReference<T>()) memory.copy(this.addressOf(index), changetype<usize>(value), itemBytes<T>());
    else store<T>(this.addressOf(index), value);
  }

  @inline addressOf(index: i32): usize {
    return changetype<usize>(this) + usize(index) * itemBytes<T>();
  }

  /** The items from `index` on. */
  @inline from(index: i32): Span<T> {
    return changetype<Span<T>>(this.addressOf(index));
  }

  /** The same bytes, read as another type. */
  @inline as<U>(): Span<U> {
    return changetype<Span<U>>(this);
  }

  @inline clear(count: i32): void {
    memory.fill(this.addressOf(0), 0, usize(count) * itemBytes<T>());
  }

  @inline copy(source: Span<T>, count: i32): void {
    memory.copy(this.addressOf(0), source.addressOf(0), usize(count) * itemBytes<T>());
  }
}

// @inline
export function span<T>(count: i64): Span<T> {
  return changetype<Span<T>>(allocate(u64(count) * itemBytes<T>()));
}

export function zeros<T>(count: i64): Span<T> {
  const items = span<T>(count);
  items.clear(i32(count));
  return items;
}

/** Starts on a cache line, so that no item of a line or less lies in two. */
export function alignedZeros<T>(count: i64): Span<T> {
  const items = changetype<Span<T>>((allocate(u64(count) * itemBytes<T>() + 48) + 48) & ~63);
  items.clear(i32(count));
  return items;
}
