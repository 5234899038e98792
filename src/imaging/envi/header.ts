// What the fields of an ENVI header mean.
import type { RawLayout } from '../decoders/raw.ts';
import { corrupt, ImageError, truncated } from '../errors.ts';
import { gainsOf } from '../gains.ts';
import { type ImageFile, joinNotes, type SampleType, type StoredHeader } from '../image.ts';
import { checkShape } from '../limits.ts';
import { isFloat, sizeOf } from '../samples.ts';
import { inNanometres } from '../wavelengths.ts';
import { esriEntries, isEsri } from './esri.ts';
import { enviEntries, Fields, linesOf } from './fields.ts';
import { georeferencingOf } from './map-info.ts';

export interface EnviHeader {
  header: StoredHeader;
  layout: RawLayout;
  /** Of the samples within the data file, once that is unpacked. */
  offset: number;
  gzipped: boolean;
}

const dataTypes: Record<number, SampleType> = {
  1: 'uint8',
  2: 'int16',
  3: 'int32',
  4: 'float32',
  5: 'float64',
  12: 'uint16',
  13: 'uint32',
  14: 'int64',
  15: 'uint64',
};

function sampleTypeOf(fields: Fields): SampleType {
  const code = fields.whole('data type');
  const type = dataTypes[code];
  if (type) return type;
  const kind = code === 6 || code === 9 ? 'complex samples' : 'samples of no known type';
  const finding = `${fields.name} describes ${kind} (data type ${code})`;
  throw new ImageError('unsupported', `${finding}, but segline reads types 1 to 5 and 12 to 15.`);
}

function interleaveOf(fields: Fields, bands: number): RawLayout['interleave'] {
  const written = (bands === 1 ? (fields.text('interleave') ?? 'bsq') : fields.required('interleave')).toLowerCase();
  if (written === 'bsq' || written === 'bil' || written === 'bip') return written;
  if (['b', 'bs', 'bi'].includes(written)) throw truncated(`${fields.name} ends within its "interleave"`);
  throw corrupt(fields.name, `"interleave" is ${JSON.stringify(written)}, not bsq, bil or bip`);
}

function flag(fields: Fields, key: string): boolean {
  const value = fields.whole(key, 0);
  if (value > 1) throw corrupt(fields.name, `"${key}" is ${value}, not 0 or 1`);
  return value === 1;
}

/** A list that does not have a number for each band is left unused, with a note: the pixels are sound without it. */
function byBand(fields: Fields, key: string, bands: number, notes: string[]): number[] | undefined {
  const values = fields.list(key)?.map(Number);
  const areNumbers = values?.every(Number.isFinite);
  if (!values || (areNumbers && values.length === bands)) return values;
  const hint = values.length === 2 * bands ? ' (a decimal comma splits a number in two)' : '';
  const finding = areNumbers ? `has ${values.length} values for ${bands} bands${hint}` : 'holds more than numbers';
  notes.push(`The header's "${key}" list ${finding}, so it was not used.`);
}

function wavelengthsOf(fields: Fields, values?: number[]): number[] | undefined {
  // Some writers fill the list with zeros, or with the bands' numbers.
  const isFiller = values?.some((value) => value <= 0) || values?.every((value, band) => value === band + 1);
  return values && !isFiller ? inNanometres(values, fields.text('wavelength units')) : undefined;
}

function fullScaleOf(fields: Fields, type: SampleType): number | undefined {
  const factor = fields.number('reflectance scale factor') ?? 0;
  if (isFloat(type)) return factor > 0 ? factor : undefined;
  if (factor > 1) return factor;
  // Resonon's keys for the sensor's highest count.
  const ceiling = fields.number('ceiling') ?? 2 ** (fields.number('bit depth') ?? 0) - 1;
  return ceiling > 1 && ceiling < 2 ** (8 * sizeOf(type)) - 1 ? ceiling : undefined;
}

function nodataOf(fields: Fields, type: SampleType): number | undefined {
  // What is not finite is invalid in any case.
  if (/^[-+]?(nan|inf)/i.test(fields.text('data ignore value') ?? '')) return undefined;
  const value = fields.number('data ignore value');
  return value !== undefined && type === 'float32' ? Math.fround(value) : value;
}

/** `candidates` are the files that may be its data. */
export function parseHeader(file: ImageFile, candidates: { name: string }[]): EnviHeader {
  const lines = linesOf(file.bytes);
  const isFlt = candidates.some(({ name }) => /\.flt$/i.test(name));
  const entries = isEsri(lines) ? esriEntries(file.name, lines, isFlt) : enviEntries(file.name, lines);
  const fields = new Fields(file.name, entries);
  const shape = { width: fields.whole('samples'), height: fields.whole('lines'), bands: fields.whole('bands') };
  const type = sampleTypeOf(fields);
  checkShape(file.name, shape, type);
  if (['major', 'minor'].some((kind) => fields.list(`${kind} frame offsets`)?.some(Number))) {
    throw new ImageError('unsupported', `${file.name} has "frame offsets" between its lines. Save it without them.`);
  }
  const layout = { interleave: interleaveOf(fields, shape.bands), bigEndian: flag(fields, 'byte order') };
  const gzipped = flag(fields, 'file compression');
  const notes: string[] = [];
  const wavelengths = wavelengthsOf(fields, byBand(fields, 'wavelength', shape.bands, notes));
  const badBands = byBand(fields, 'bbl', shape.bands, notes)?.flatMap((good, band) => (good ? [] : [band]));
  const [factors, offsets] = ['gain', 'offset'].map((kind) =>
    byBand(fields, `data ${kind} values`, shape.bands, notes),
  );
  const words = [
    isEsri(lines) ? 'ESRI' : 'ENVI',
    layout.interleave.toUpperCase(),
    layout.bigEndian && 'big-endian',
    gzipped && 'gzip',
  ];
  const header = {
    format: words.filter(Boolean).join(', '),
    ...shape,
    type,
    wavelengths,
    badBands: badBands?.length ? badBands : undefined,
    gains: gainsOf(shape.bands, factors, offsets),
    nodata: nodataOf(fields, type),
    fullScale: fullScaleOf(fields, type),
    georeferencing: georeferencingOf(fields),
    // Specim's key for the integration time.
    exposure: Math.max(Number(fields.text('tint')), 0) || undefined,
    notes: joinNotes(notes),
  };
  return { header, layout, offset: fields.whole('header offset', 0), gzipped };
}
