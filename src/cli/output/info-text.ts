import prettyBytes from 'pretty-bytes';
import { formatRange } from '../../imaging/calibration/selection.ts';
import { describeShape } from '../../imaging/limits.ts';
import { counted, grouped, printable } from '../../shared/service/words.ts';
import { nameOf } from '../../shared/storage/address.ts';
import type { Info } from './info-facts.ts';

/** As `--bands` takes them: 1-3,7. */
function asRanges(numbers: number[]): string {
  const has = new Set(numbers);
  const ends = numbers.filter((number) => !has.has(number + 1));
  const starts = numbers.filter((number) => !has.has(number - 1));
  return starts.map((from, index) => formatRange({ from, to: ends[index] as number, inNanometres: false })).join();
}

function fullScaleText({ fullScale: declared, references, segmented }: Info): string | undefined {
  const used = segmented?.fullScale;
  if (references?.white) return '1, as reflectance';
  if (declared !== undefined) return `${declared}, as the file declares`;
  return used === undefined ? undefined : `${used}, as its samples imply`;
}

export function describeInfo(info: Info): string {
  const { files, wavelengths, badBands, references, segmented } = info;
  const names = files.map(nameOf);
  const stored = `${describeShape(info)}, ${info.type}`;
  const prepared = segmented && `${describeShape(segmented)}, ${segmented.type}`;
  const shades = Object.entries(references ?? {}).flatMap(([shade, address]) =>
    address ? [`${shade} ${nameOf(address)}`] : [],
  );
  const rows = {
    Format: info.format,
    Files: names.length > 1 && (names.length > 3 ? `${names[0]} to ${names.at(-1)}` : names.join(', ')),
    Size: `${grouped(info.width)} × ${grouped(info.height)} pixels`,
    Bands: grouped(info.bands),
    'Bad bands': badBands && `${asRanges(badBands)} (${counted(badBands.length, 'band')}, left out)`,
    Type: info.type,
    Wavelengths: wavelengths
      ? `${wavelengths.length > 6 ? `${wavelengths[0]} to ${wavelengths.at(-1)}` : wavelengths.join(', ')} nm`
      : 'none',
    Nodata: String(info.nodata ?? 'none'),
    'Full scale': fullScaleText(info),
    Georeferenced: info.georeferenced ? 'yes' : 'no',
    References: segmented && (shades.join(', ') || 'none'),
    'Segmented as': prepared !== stored && prepared,
    Memory: segmented && `about ${prettyBytes(segmented.memoryBytes)} with the method ${segmented.method}`,
  };
  const lines = Object.entries(rows).flatMap(([label, value]) => (value ? [`  ${label.padEnd(15)}${value}`] : []));
  return [info.input, ...lines].map(printable).join('\n');
}
