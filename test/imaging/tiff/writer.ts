// A slow, plain TIFF writer that shares no logic with the reader, for every layout and for files with faults.
import { deflateSync } from 'node:zlib';
import { tags as tagNumbers } from '../../../src/imaging/tiff/tags.ts';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const binary = (value, bits) => BigInt.asUintN(bits, BigInt(value)).toString(2).padStart(bits, '0');
const bytesOfBits = (bits) => (bits.match(/.{1,8}/g) ?? []).map((byte) => Number.parseInt(byte.padEnd(8, '0'), 2));

function lzw(bytes) {
  let table = new Map();
  let bits = binary(256, 9);
  const emit = (code) => {
    bits += binary(code, (258 + table.size).toString(2).length);
  };
  let prefix = bytes[0];
  for (const byte of bytes.slice(1)) {
    if (table.has(prefix * 256 + byte)) {
      prefix = table.get(prefix * 256 + byte);
      continue;
    }
    emit(prefix);
    table.set(prefix * 256 + byte, 258 + table.size);
    prefix = byte;
    if (258 + table.size === 4094) {
      emit(256);
      table = new Map();
    }
  }
  emit(prefix);
  table.set(-1, 0);
  emit(257);
  return bytesOfBits(bits);
}

function packBits(bytes) {
  const packed = [];
  for (let at = 0; at < bytes.length; ) {
    let run = 1;
    while (run < 128 && bytes[at + run] === bytes[at]) run++;
    const literal = bytes.slice(at, at + 1 + (bytes[at] % 128));
    packed.push(...(run > 1 ? [257 - run, bytes[at]] : [literal.length - 1, ...literal]));
    at += run > 1 ? run : literal.length;
  }
  return packed;
}

const compressors = { 1: (bytes) => bytes, 5: lzw, 8: (bytes) => deflateSync(Buffer.from(bytes)), 32773: packBits };
const differences = (values, stride) => values.map((value, at) => (at < stride ? value : value - values[at - stride]));

function encodeRow(row, stride, { bits, predictor }, bigEndian) {
  const values = predictor === 2 ? differences(row.map(BigInt), stride) : row;
  const words = values.map((value) => binary(value, bits));
  if (![16, 32, 64].includes(bits)) return bytesOfBits(words.join(''));
  const bytes = words.map(bytesOfBits);
  if (predictor !== 3) return bytes.flatMap((word) => (bigEndian ? word : word.reverse()));
  const planes = range(bits / 8).flatMap((byte) => bytes.map((word) => word[byte]));
  return differences(planes, stride).map((byte) => byte & 255);
}

function encodeBlocks(page, bigEndian) {
  const { width, height, bands, samples, planar, tile, rowsPerStrip } = page;
  const [blockWidth, blockHeight] = tile ?? [width, rowsPerStrip];
  const blocks = [];
  for (const plane of planar ? range(bands).map((band) => [band]) : [range(bands)]) {
    for (let top = 0; top < height; top += blockHeight) {
      for (let left = 0; left < width; left += blockWidth) {
        const sample = (x, y, band) => (x < width && y < height ? samples[(y * width + x) * bands + band] : 0);
        const bytes = range(tile ? blockHeight : Math.min(blockHeight, height - top)).flatMap((y) => {
          const row = range(blockWidth).flatMap((x) => plane.map((band) => sample(left + x, top + y, band)));
          return encodeRow(row, plane.length, page, bigEndian);
        });
        blocks.push(compressors[page.compression](bytes));
      }
    }
  }
  return blocks;
}

/**
 * Each page has `width`, `height` and pixel-interleaved `samples`, which are whole numbers: a float's are its bits.
 * `blocks` replaces the encoded strips or tiles, and `tags` overrides any tag.
 */
export function tiffOf(pages, { bigEndian = false, bigTiff = false } = {}): Buffer {
  const wordBytes = bigTiff ? 8 : 4;
  const integer = (value, size) => {
    const bytes = bytesOfBits(binary(value, 8 * size));
    return bigEndian ? bytes : bytes.reverse();
  };
  const magic = bigTiff ? [43, 8, 0] : [42];
  const file = [...Buffer.from(bigEndian ? 'MM' : 'II'), ...magic.flatMap((word) => integer(word, 2))];
  const append = (bytes) => {
    for (const byte of bytes) file.push(byte);
    return file.length - bytes.length;
  };
  function entry([tag, value]) {
    const text = typeof value === 'string';
    const values = text ? [...Buffer.from(`${value}\0`)] : value;
    const numeric = values.every((number) => number < 65536) ? [3, 2] : [4, 4];
    const [type, size] = text ? [2, 1] : bigTiff && tag.endsWith('Offsets') ? [16, 8] : numeric;
    const bytes = values.flatMap((number) => integer(number, size));
    const inline = range(wordBytes).map((at) => bytes[at] ?? 0);
    const word = bytes.length > wordBytes ? integer(append(bytes), wordBytes) : inline;
    return [...integer(tagNumbers[tag], 2), ...integer(type, 2), ...integer(values.length, wordBytes), ...word];
  }

  let link = append(integer(0, wordBytes));
  for (const given of pages) {
    const page = { bands: 1, bits: 8, format: 1, compression: 1, predictor: 1, rowsPerStrip: given.height, ...given };
    const blocks = page.blocks ?? encodeBlocks(page, bigEndian);
    const kind = page.tile ? 'Tile' : 'Strip';
    const tags = {
      ImageWidth: [page.width],
      ImageLength: [page.height],
      SamplesPerPixel: [page.bands],
      BitsPerSample: range(page.bands).fill(page.bits),
      SampleFormat: range(page.bands).fill(page.format),
      Compression: [page.compression],
      Predictor: [page.predictor],
      PhotometricInterpretation: [1],
      PlanarConfiguration: [page.planar ? 2 : 1],
      ...(page.tile
        ? { TileWidth: [page.tile[0]], TileLength: [page.tile[1]] }
        : { RowsPerStrip: [page.rowsPerStrip] }),
      [`${kind}Offsets`]: blocks.map((block) => (block.length > 0 ? append(block) : 0)),
      [`${kind}ByteCounts`]: blocks.map((block) => block.length),
      ...page.tags,
    };
    const sorted = Object.entries(tags).sort(([a], [b]) => tagNumbers[a] - tagNumbers[b]);
    const entries = sorted.map(entry);
    const directory = append([...integer(entries.length, bigTiff ? 8 : 2), ...entries.flat()]);
    file.splice(link, wordBytes, ...integer(directory, wordBytes));
    link = append(integer(0, wordBytes));
  }
  return Buffer.from(file);
}
