/** Gives the bytes written. Stops once it has filled `room`, past which it may write one run of up to 128 bytes. */
export function expandPackBits(source: usize, length: usize, target: usize, room: usize): isize {
  const sourceEnd = source + length;
  let from = source;
  let to = target;
  while (from + 1 < sourceEnd && to < target + room) {
    const header: i32 = load<i8>(from++);
    if (header >= 0) {
      const count = min(usize(header + 1), sourceEnd - from);
      for (let done: usize = 0; done < count; done += 16) v128.store(to + done, v128.load(from + done));
      from += count;
      to += count;
    } else if (header !== -128) {
      const count = usize(1 - header);
      const run = v128.load8_splat(from++);
      for (let done: usize = 0; done < count; done += 16) v128.store(to + done, run);
      to += count;
    }
  }
  return to - target;
}
