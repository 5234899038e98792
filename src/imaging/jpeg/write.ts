// A baseline JPEG of quality 85. Its colour is not subsampled, which would smear lines one pixel wide.
import type { Picture } from '../pictures/display.ts';
import { bytesOf } from '../samples.ts';
import { scratchOf } from '../scratch.ts';
import { endOfImage, markers, zigzag } from './segments.ts';

const hex = (...parts: string[]) => Buffer.from(parts.join(''), 'hex');

/** All symbols of a run of zeros and a size from 1 to 10, after those that have short codes. */
function acTable(counts: string, first: string): Buffer {
  const short = hex(first);
  const all = Array.from({ length: 160 }, (_, at) => 16 * Math.floor(at / 10) + 1 + (at % 10));
  return Buffer.concat([hex(counts), short, Buffer.from(all.filter((symbol) => !short.includes(symbol)))]);
}

const dcSymbols = '000102030405060708090a0b';

/** For brightness and for colour, from annex K of the standard. The steps are in zigzag order, and 30% of its own. */
const tables = [
  {
    steps: hex(
      '0503040404030504040405050506070c08070707070f0b0b090c110f1212110f',
      '111113161c1713141a1511111821181a1d1d1f1f1f13172224221e241c1e1f1e',
    ),
    dc: hex('00010501010101010100000000000000', dcSymbols),
    ac: acTable(
      '0002010303020403050504040000017d',
      '01020300041105122131410613516107227114328191a1082342b1c11552d1f02433627282',
    ),
  },
  {
    steps: hex('0505050706070e08080e1e141114', '1e'.repeat(50)),
    dc: hex('00030101010101010101010000000000', dcSymbols),
    ac: acTable(
      '00020102040403040705040400010277',
      '000102031104052131061241510761711322328108144291a1b1c109233352f0156272d10a162434e125f1',
    ),
  },
];

/** By symbol: its code, with the code's length above that. */
function codesOf(table: Buffer): Uint32Array {
  const codes = new Uint32Array(256);
  for (let length = 1, code = 0, at = 16; length <= 16; length++, code *= 2) {
    for (let count = table[length - 1] as number; count > 0; count--)
      codes[table[at++] as number] = (length << 16) | code++;
  }
  return codes;
}

/** As kernels/jpeg/write.ts lays them out. Its transform leaves a block transposed, and each coefficient scaled. */
function kernelTables(): Buffer {
  const places = zigzag.map((place) => 8 * (place & 7) + (place >> 3));
  const scaleOf = (frequency: number) => (frequency ? Math.SQRT2 * Math.cos((frequency * Math.PI) / 16) : 1);
  const ofComponents = tables.flatMap(({ steps, dc, ac }) => {
    const reciprocals = new Int16Array(64);
    places.forEach((place, at) => {
      reciprocals[place] = Math.round(2 ** 15 / (8 * (steps[at] as number) * scaleOf(place & 7) * scaleOf(place >> 3)));
    });
    return [reciprocals, codesOf(dc), codesOf(ac)];
  });
  const sets = new Uint32Array(2 * 8 * 256);
  places.forEach((place, at) => {
    for (let set = 0; set < 256; set++)
      if ((set >> (place & 7)) & 1) (sets[2 * (256 * (place >> 3) + set) + (at >> 5)] as number) |= 1 << (at & 31);
  });
  return Buffer.concat([...ofComponents, places, sets].map(bytesOf));
}

const twoBytes = (value: number) => Buffer.of(value >> 8, value);

function segment(marker: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.of(0xff, marker), twoBytes(body.length + 2), body]);
}

const opening = Buffer.concat([
  hex('ffd8'),
  segment(markers.jfif, Buffer.from('JFIF\0'), hex('010100000100010000')),
  ...tables.flatMap(({ steps, dc, ac }, id) => [
    segment(markers.steps, Buffer.of(id), steps),
    segment(markers.codes, Buffer.of(id), dc, Buffer.of(16 + id), ac),
  ]),
]);
/** Three components, each with its number, its sampling and its steps. */
const frameComponents = hex('03', '011100', '021101', '031101');
const scanHeader = segment(markers.scan, hex('03', '0100', '0211', '0311', '003f00'));

/** The most that a sample can take: 27 bits, in bytes that may each be doubled. */
const mostBytes = 7;
let forKernel: Buffer | undefined;

/** For a picture of up to 65,535 pixels each way. On a small one, sharp takes several times as long. */
export function encodeJpeg({ width, height, rgb }: Picture): Uint8Array {
  forKernel ??= kernelTables();
  const paddedWidth = 8 * Math.ceil(width / 8);
  const [rowBytes, stride] = [3 * width, 3 * paddedWidth];
  const { kernels, memory, start } = scratchOf(forKernel.length + 8 * stride * (1 + mostBytes) + 64);
  memory.set(forKernel, start);
  const source = start + forKernel.length;
  const target = source + 8 * stride;
  const frame = segment(markers.baselineFrame, Buffer.of(8), twoBytes(height), twoBytes(width), frameComponents);
  const parts: Uint8Array[] = [opening, frame, scanHeader];
  for (let top = 0; top < height; top += 8) {
    // The last row and column are repeated to fill whole blocks.
    for (let row = 0, to = source; row < 8; row++, to += stride) {
      const from = Math.min(top + row, height - 1) * rowBytes;
      memory.set(rgb.subarray(from, from + rowBytes), to);
      for (let at = to + rowBytes; at < to + stride; at++) memory[at] = memory[at - 3] as number;
    }
    const length = kernels.encodeJpegStrip(source, paddedWidth, top === 0, top + 8 >= height, start, target);
    parts.push(memory.slice(target, target + length));
  }
  return Buffer.concat([...parts, endOfImage]);
}
