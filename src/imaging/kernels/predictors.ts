// TIFF's predictors, undone in place. Both store each sample as its difference from the pixel before.

function accumulate<T>(row: usize, rowBytes: usize, stride: usize): void {
  const end = row + rowBytes;
  let at = row + stride;
  if (stride >= 16) {
    for (; at + 16 <= end; at += 16) v128.store(at, v128.add<T>(v128.load(at), v128.load(at - stride)));
    for (; at < end; at += sizeof<T>()) store<T>(at, load<T>(at) + load<T>(at - stride));
    return;
  }
  for (let first = row; first < at; first += sizeof<T>()) {
    let sum = load<T>(first);
    for (let sample = first + stride; sample < end; sample += stride) {
      sum += load<T>(sample);
      store<T>(sample, sum);
    }
  }
}

/** Predictor 2, on little-endian samples of `size` bytes. */
export function undoDifferences(start: usize, rows: i32, rowBytes: usize, samples: usize, size: usize): void {
  for (let row = start; rows-- > 0; row += rowBytes) {
    if (size === 1) accumulate<u8>(row, rowBytes, samples);
    else if (size === 2) accumulate<u16>(row, rowBytes, 2 * samples);
    else if (size === 4) accumulate<u32>(row, rowBytes, 4 * samples);
    else accumulate<u64>(row, rowBytes, 8 * samples);
  }
}

/** Predictor 3, whose rows hold every sample's highest byte first. Gives little-endian, and uses a row past the last. */
export function undoFloatDifferences(start: usize, rows: i32, rowBytes: usize, samples: usize, size: usize): void {
  const spare = start + usize(rows) * rowBytes;
  for (let row = start; row < spare; row += rowBytes) {
    accumulate<u8>(row, rowBytes, samples);
    memory.copy(spare, row, rowBytes);
    let from = spare;
    for (let byte = size; byte-- > 0; ) {
      for (let to = row + byte; to < row + rowBytes; to += size) store<u8>(to, load<u8>(from++));
    }
  }
}
