// ESRI's header for BIL, BIP and BSQ files, whose lines are `KEY value`, put into ENVI's terms.
import { corrupt, ImageError } from '../errors.ts';
import { type Entry, Fields } from './fields.ts';

/** ENVI's codes, by the kind of sample and its bytes. */
const dataTypes: Record<string, number> = { u1: 1, s2: 2, s4: 3, f4: 4, f8: 5, u2: 12, u4: 13, s8: 14, u8: 15 };

export const isEsri = (lines: string[]) =>
  !lines.some((line) => /^ENVI\b/i.test(line)) && lines.some((line) => /^n(rows|cols)\b/i.test(line));

function entriesOf(lines: string[]): Entry[] {
  // Some cameras add their wavelengths, one a line, between two marks.
  const start = lines.findIndex((line) => /^wavelengths$/i.test(line));
  const end = lines.findIndex((line) => /^wavelengths_end$/i.test(line));
  const entries = lines.map((line): Entry => {
    const [key = '', value = ''] = line.toLowerCase().split(/[\s=]+/);
    return [key, value];
  });
  return start >= 0 && end > start ? [...entries, ['wavelength', lines.slice(start + 1, end).join()]] : entries;
}

/**
 * A float grid need name neither its type nor its depth. It is known by the extension `.flt`, by a `cellsize` with no
 * depth, or by a nodata value that no integer has.
 */
function sampleOf(esri: Fields, isFlt: boolean, nodata = '0'): { bits: number; bytes: number; dataType: number } {
  const hasFloatNodata = !Number.isSafeInteger(Number(nodata));
  const isGrid = esri.text('nbits')
    ? esri.whole('nbits') >= 32 && (isFlt || hasFloatNodata)
    : isFlt || esri.text('cellsize') !== undefined;
  const unnamed = isGrid ? 'float' : Number(nodata) < 0 ? 'signedint' : 'unsignedint';
  const kind = esri.text('pixeltype') ?? unnamed;
  const bits = esri.whole('nbits', kind.startsWith('f') ? 32 : 8);
  const bytes = Math.ceil(bits / 8);
  const dataType = bits >= 8 && dataTypes[`${kind[0]}${bytes}`];
  if (dataType) return { bits, bytes, dataType };
  const finding = `${esri.name} describes samples of ${bits} bits (${kind})`;
  throw new ImageError('unsupported', `${finding}, which segline does not read. Save it as TIFF.`);
}

function isBigEndian(esri: Fields): boolean {
  const order = esri.text('byteorder') ?? 'i';
  if (/^[ilm]/.test(order)) return order.startsWith('m');
  throw corrupt(esri.name, `"byteorder" is ${JSON.stringify(order)}, not I or M`);
}

/** ESRI places the centre of the top left pixel, or the bottom left corner or centre. */
function mapInfoOf(esri: Fields, rows: number): string | undefined {
  const [width, height] = ['xdim', 'ydim'].map((key) => esri.number(key) ?? esri.number('cellsize') ?? 1);
  const ties = [
    ['ulxmap', 'ulymap', 1.5, 1.5],
    ['xllcorner', 'yllcorner', 1, rows + 1],
    ['xllcenter', 'yllcenter', 1.5, rows + 0.5],
  ] as const;
  const tie = ties.find(([east, north]) => esri.text(east) && esri.text(north));
  return tie && ['unknown', tie[2], tie[3], esri.number(tie[0]), esri.number(tie[1]), width, height].join();
}

export function esriEntries(name: string, lines: string[], isFlt: boolean): Entry[] {
  const esri = new Fields(name, entriesOf(lines));
  const [rows, columns, bands] = [esri.whole('nrows'), esri.whole('ncols'), esri.whole('nbands', 1)];
  const nodata = esri.text('nodata') ?? esri.text('nodata_value');
  const { bits, bytes, dataType } = sampleOf(esri, isFlt, nodata);
  const unpadded = { bandrowbytes: columns * bytes, totalrowbytes: columns * bands * bytes, bandgapbytes: 0 };
  const padded = Object.entries(unpadded).find(([key, length]) => esri.whole(key, 0) > length);
  if (padded)
    throw new ImageError(
      'unsupported',
      `${name} has padding between its rows or bands ("${padded[0]}"). Save it without.`,
    );
  const entries = {
    samples: columns,
    lines: rows,
    bands,
    'data type': dataType,
    'bit depth': bits % 8 ? bits : undefined,
    interleave: esri.text('layout') ?? esri.text('interleaving') ?? 'bil',
    'byte order': Number(isBigEndian(esri)),
    'header offset': esri.whole('skipbytes', 0),
    'data ignore value': nodata,
    wavelength: esri.text('wavelength'),
    'map info': mapInfoOf(esri, rows),
  };
  return Object.entries(entries).map(([key, value]) => [key, String(value ?? '')]);
}
