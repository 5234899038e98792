// `regions.geojson` as GDAL reads it: burnt back into pixels, it must be the label map. Fails where it is not.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encodeGeojson } from '../src/imaging/geojson.ts';
import { encodeOutputs } from '../src/imaging/outputs.ts';
import { readFrame, segment } from '../src/index.ts';
import { dataPath } from '../test/support/data.ts';
import { paint } from '../test/support/scenes.ts';
import { askPeer } from './support/peers.ts';
import { printTable } from './support/report.ts';

const landsat = dataPath('spectral/landsat7/L7_ETMs.tif');
const lattice = paint(640, 480, 1, (x, y) =>
  Number(Math.sin(x / 9) * Math.sin(y / 7) < 0.5 && (x * 31 + y * 17) % 101 > 0),
);
const cases = {
  Landsat: [landsat, {}, {}],
  'Landsat, 5,000 regions': [landsat, {}, { method: 'ward', regions: 5000 }],
  'Landsat, cropped and binned': [landsat, { crop: { x: 33, y: 20, width: 301, height: 200 }, bin: 3 }, {}],
  'ENVI, with no coordinate system': [dataPath('formats/envi/aea.hdr'), {}, { method: 'ward', regions: 40 }],
  'a masked photograph': [dataPath('range/learn0_rgb.png'), { mask: lattice }, {}],
} as const;

const folder = mkdtempSync(join(tmpdir(), 'segline-polygons-'));
const rows = [];
for (const [name, [path, reading, options]] of Object.entries(cases)) {
  const image = await readFrame(path, reading);
  const segmentation = await segment(image, options);
  const files = await encodeOutputs(image, segmentation, ['polygons']);
  for (const file of files) writeFileSync(join(folder, file.name), file.bytes);
  const started = process.cpuUsage();
  for (let round = 0; round < 10; round++) encodeGeojson(segmentation, image.georeferencing);
  const { user, system } = process.cpuUsage(started);
  const gdal = askPeer('bench/peers/burn.py', {
    labels: join(folder, files[0].name),
    polygons: join(folder, 'regions.geojson'),
  });
  if (gdal.wrongPixels > 0 || gdal.invalidPolygons > 0 || gdal.sameSystem === false) process.exitCode = 1;
  rows.push({
    image: name,
    regions: segmentation.regionCount,
    'wrong pixels': gdal.wrongPixels,
    'invalid polygons': gdal.invalidPolygons,
    'same system': String(gdal.sameSystem ?? 'none'),
    'ms, tracing and JSON': (user + system) / 10_000,
    "ms, GDAL's tracing": 1000 * gdal.seconds,
  });
}
rmSync(folder, { recursive: true });
printTable('Polygons, read by GDAL', rows);
