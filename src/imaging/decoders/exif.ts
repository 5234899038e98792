// The one EXIF tag that matters here. Asking sharp for it would cost as much as decoding a small frame.

const orientationTag = 274;
const entryBytes = 12;

/** `exif` is a small TIFF, perhaps after the word "Exif". 1, for upright, where it gives no orientation. */
export function orientationIn(exif: Buffer): number {
  const tiff = exif.toString('latin1', 0, 4) === 'Exif' ? exif.subarray(6) : exif;
  const read = (at: number, size: number) =>
    at + size > tiff.length ? 0 : tiff[tiff[0] === 0x49 ? 'readUIntLE' : 'readUIntBE'](at, size);
  const directory = read(4, 4);
  for (let entry = 0; entry < read(directory, 2); entry++) {
    const at = directory + 2 + entry * entryBytes;
    if (read(at, 2) === orientationTag) return read(at + 8, 2);
  }
  return 1;
}
