import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { folderWith, numberedPngs, readJson, smallPng } from '../support/archive.ts';
import { jsonLines, segline } from '../support/cli.ts';

const inStore =
  (cwd) =>
  async (...args) =>
    (await segline(args, { cwd, env: { SEGLINE_OUT: 'out' } })).stdout;
const rowsOf = (csv) => parse(csv, { columns: true, bom: true });

test('a table of frames has their tags, measures and failures, and no formula', async () => {
  const list = 'path,lot,offset\n"=1+1,é.png",@SUM(A1),-4.5\ngone.png,7,\n';
  const command = inStore(folderWith({ '=1+1,é.png': await smallPng(), 'list.csv': list }));
  await command('run', '--list', 'list.csv', '--run', 'a');
  const [csv, lines] = await Promise.all([command('export', 'a'), command('export', 'a', '--format', 'jsonl')]);
  const [good, gone] = rowsOf(csv);
  const { S, regionCount } = readJson(good.result);
  expect(csv[0]).toBe('\uFEFF');
  expect(good).toMatchObject({ name: "'=1+1,é.png", tag_lot: "'@SUM(A1)", tag_offset: '-4.5', S: `${S}` });
  expect(gone).toMatchObject({ status: 'failed', errorCode: 'gone', S: '', tag_lot: '7' });
  expect(jsonLines(lines)).toMatchObject([
    { name: '=1+1,é.png', S, regionCount },
    { S: null, tag_offset: null },
  ]);
});

test('a table of regions has a column for each wavelength of each camera', async () => {
  const header = (wavelengths) =>
    `ENVI\nsamples = 4\nlines = 4\nbands = 2\ndata type = 1\ninterleave = bsq\nwavelength = {${wavelengths}}\n`;
  const flat = (first, second) => Buffer.alloc(32, first).fill(second, 16);
  const files = {
    'in/a.hdr': header('450.5, 700'),
    'in/a.raw': flat(10, 20),
    'in/b.hdr': header('600, 700'),
    'in/b.raw': flat(30, 40),
  };
  const command = inStore(folderWith(files));
  await command('run', 'in', '--run', 'a');
  const csv = await command('export', 'a', '--rows', 'regions');
  expect(csv).toMatch(/^id,.*,mean_450.5nm,mean_600nm,mean_700nm\n/);
  expect(rowsOf(csv)).toMatchObject([
    { name: 'a.hdr', label: '1', area: '16', 'mean_450.5nm': '10', mean_600nm: '', mean_700nm: '20' },
    { name: 'b.hdr', label: '1', area: '16', 'mean_450.5nm': '', mean_600nm: '30', mean_700nm: '40' },
  ]);
});

test('bands without wavelengths keep their numbers in the input', async () => {
  const command = inStore(folderWith(await numberedPngs(1)));
  await command('run', 'in', '--run', 'a', '--bands', '1,3');
  expect(await command('export', 'a', '--rows', 'regions')).toMatch(/neighbourCount,mean_band1,mean_band3\n/);
});

test('a comparison puts the most changed frames first, and those that one run lacks last', async () => {
  const command = inStore(folderWith({ ...(await numberedPngs(4)), 'extra.png': await smallPng() }));
  await Promise.all([
    command('run', 'in', '--run', 'new', '--regions', '4'),
    command('run', 'extra.png', 'in', '--run', 'old', '--regions', '2'),
  ]);
  const rows = jsonLines(await command('export', 'new', '--compare', 'old', '--format', 'jsonl'));
  expect(rows.pop()).toMatchObject({ name: 'extra.png', status: 'unlisted', agreement: null });
  expect(rows).toHaveLength(4);
  for (const row of rows) {
    expect(row).toMatchObject({
      regionCount: 4,
      regionCount_other: 2,
      regionCount_change: 2,
      S_change: row.S - row.S_other,
    });
    expect(row.agreement).toSatisfy((value) => value > 0 && value < 1);
  }
  expect(rows).toEqual(rows.toSorted((a, b) => a.agreement - b.agreement));
});
