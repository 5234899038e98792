import prettyBytes from 'pretty-bytes';
import { formatBands } from '../../imaging/calibration/selection.ts';
import { describeShape } from '../../imaging/limits.ts';
import { counted, grouped, printable } from '../../shared/service/words.ts';
import { nameOf } from '../../shared/storage/address.ts';
import type { Info } from './info-facts.ts';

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
    'Bad bands': badBands && `${formatBands(badBands)} (${counted(badBands.length, 'band')}, left out)`,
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
  const notes = (info.notes ?? []).map((note) => ['Note', note] as const);
  const lines = [...Object.entries(rows), ...notes].flatMap(([label, value]) =>
    value ? [`  ${label.padEnd(15)}${value}`] : [],
  );
  return [info.input, ...lines].map(printable).join('\n');
}
