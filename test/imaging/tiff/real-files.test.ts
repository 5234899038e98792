import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bytesOf } from '../../../src/imaging/samples.ts';
import { decode } from '../../../src/imaging/tiff/read.ts';
import { dataPath, hasData } from '../../support/data.ts';

/** GDAL's samples again, but with palettes applied, alpha dropped, half floats widened and pages stacked. */
const interpreted = {
  'RGBA.uint16.tif': 'e50293fe5d0f3734',
  'minisblack-2c-8b-alpha.tiff': 'e6e9c586ef677847',
  'rgbsmall_cmyk.tif': '82349e47dc519c61',
  'float16.tif': 'a2d844b0e428f56c',
  'miniswhite-1c-1b.tiff': '6ae6bcc7128dc90a',
  'palette-1c-4b.tiff': '043113eacdde707d',
  'shapes_lzw_palette.tif': 'e049dda7b262f48a',
  'mri.tif': '8d54d99befec8b11',
  'twoimages.tif': 'e91f3d53400583d7',
};
const refused = { 'tiff/rgbsmall_LERC.tif': 'unsupported', 'cubes/truncated.tif': 'truncated' };

const open = (name) => decode({ name, bytes: readFileSync(dataPath('formats', name)) });

describe.skipIf(!hasData)('public test files', () => {
  const expected = hasData ? JSON.parse(readFileSync(dataPath('formats/expected.json'), 'utf8')) : {};

  test.each(Object.keys(expected).filter((name) => /\.tiff?$/.test(name) && !refused[name]))('%s', async (name) => {
    const { width, height, nodata, sha256 } = expected[name];
    const image = await open(name);
    expect(image).toMatchObject({ width, height, nodata: nodata === null ? undefined : Number(nodata) });
    const hash = createHash('sha256').update(bytesOf(image.data)).digest('hex');
    expect(hash.slice(0, 16)).toBe(interpreted[name.replace('tiff/', '')] ?? sha256.slice(0, 16));
  });

  test.each(Object.entries(refused))('%s is %s', async (name, code) => {
    await expect(open(name)).rejects.toMatchObject({ code });
  });
});
