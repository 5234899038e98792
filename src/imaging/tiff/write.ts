// geotiff's writer is slow, cannot compress, and places an image with no georeferencing over the whole globe.
import { deflateSync } from 'node:zlib';
import type { Image } from '../image.ts';
import { bytesOf, sizeOf, typeOf } from '../samples.ts';
import { photometrics, sampleFormats, type Tag, tags } from './tags.ts';

type Value = Uint8Array | Uint16Array | Uint32Array | Float64Array | string;
export type Fields = Partial<Record<Tag, Value>>;

const stripBytes = 2 ** 18;
const headerBytes = 8;
const entryBytes = 12;
const fieldTypes = { String: 2, Uint16Array: 3, Uint32Array: 4, Uint8Array: 7, Float64Array: 12 };

const shorts = (value: number, count = 1) => new Uint16Array(count).fill(value);
/** To a multiple of 8, so that a reader can use the samples where they lie. */
const padded = (length: number) => Math.ceil(length / 8) * 8;

function metadataFields({ bands, wavelengths, nodata, fullScale, georeferencing }: Image): Fields {
  const fields: Fields = {};
  for (const [tag, value] of Object.entries(georeferencing ?? {}) as [Tag, number[] | string][]) {
    const Numbers = tag === 'GeoKeyDirectory' ? Uint16Array : Float64Array;
    fields[tag] = typeof value === 'string' ? value : new Numbers(value);
  }
  if (nodata !== undefined) fields.GDAL_NODATA = String(nodata).toLowerCase();
  if (fullScale !== undefined) fields.MaxSampleValue = shorts(fullScale, bands);
  if (wavelengths) {
    const item = (name: string, band: number, value: unknown) =>
      `<Item name="${name}" sample="${band}">${String(value)}</Item>`;
    const items = wavelengths.map((nm, band) => item('wavelength', band, nm) + item('wavelength_units', band, 'nm'));
    fields.GDAL_METADATA = `<GDALMetadata>${items.join('')}</GDALMetadata>`;
  }
  return fields;
}

/** The file's header and its one directory, followed by the values that do not fit an entry. */
function encodeHead(fields: Fields): Buffer {
  const entries = (Object.entries(fields) as [Tag, Value][]).sort(([a], [b]) => tags[a] - tags[b]);
  const directory = Buffer.alloc(padded(headerBytes + 2 + entries.length * entryBytes + 4));
  directory.write('II*\0');
  directory.writeUInt32LE(headerBytes, 4);
  directory.writeUInt16LE(entries.length, headerBytes);
  const parts = [directory];
  let end = directory.length;
  entries.forEach(([tag, value], index) => {
    const at = headerBytes + 2 + index * entryBytes;
    const bytes = typeof value === 'string' ? Buffer.from(`${value}\0`) : bytesOf(value);
    directory.writeUInt16LE(tags[tag], at);
    directory.writeUInt16LE(fieldTypes[value.constructor.name as keyof typeof fieldTypes], at + 2);
    directory.writeUInt32LE(typeof value === 'string' ? bytes.length : value.length, at + 4);
    if (bytes.length <= 4) return void bytes.copy(directory, at + 8);
    directory.writeUInt32LE(end, at + 8);
    parts.push(Buffer.concat([bytes], padded(bytes.length)));
    end += padded(bytes.length);
  });
  return Buffer.concat(parts);
}

/** A file of one page, whose strips are ready to be stored. */
export function encodePage(strips: Uint8Array[], given: Fields): Uint8Array {
  const offsets = new Uint32Array(strips.length);
  const byteCounts = Uint32Array.from(strips, (strip) => strip.length);
  const fields: Fields = { ...given, StripOffsets: offsets, StripByteCounts: byteCounts };
  let end = encodeHead(fields).length;
  strips.forEach((strip, index) => {
    offsets[index] = end;
    end += strip.length;
  });
  return Buffer.concat([encodeHead(fields), ...strips]);
}

/** A pixel-interleaved TIFF of any band count and sample type, with the image's metadata. */
export function encodeTiff(image: Image, { compress = true } = {}): Uint8Array {
  const { width, height, bands, data } = image;
  const type = typeOf(data);
  const rowBytes = width * bands * sizeOf(type);
  const rowsPerStrip = Math.min(height, Math.ceil(stripBytes / rowBytes));
  const strips = Array.from({ length: Math.ceil(height / rowsPerStrip) }, (_, index) => {
    const strip = bytesOf(data).subarray(index * rowsPerStrip * rowBytes, (index + 1) * rowsPerStrip * rowBytes);
    return compress ? deflateSync(strip, { level: 1 }) : strip;
  });
  return encodePage(strips, {
    ImageWidth: Uint32Array.of(width),
    ImageLength: Uint32Array.of(height),
    BitsPerSample: shorts(sizeOf(type) * 8, bands),
    Compression: shorts(compress ? 8 : 1),
    PhotometricInterpretation: shorts(photometrics.blackIsZero),
    SamplesPerPixel: shorts(bands),
    RowsPerStrip: Uint32Array.of(rowsPerStrip),
    PlanarConfiguration: shorts(1),
    ...(bands > 1 && { ExtraSamples: shorts(0, bands - 1) }),
    SampleFormat: shorts(sampleFormats[type.replace(/\d+/, '') as keyof typeof sampleFormats], bands),
    ...metadataFields(image),
  });
}
