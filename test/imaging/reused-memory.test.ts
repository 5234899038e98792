import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readImage } from '../../src/imaging/read.ts';
import { bytesOf } from '../../src/imaging/samples.ts';

test('reading a large file never changes an image that was read before', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'segline-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  // A BIP image lies in its file's memory, and a BSQ image does not.
  const reads = ['bsq', 'bip', 'bsq', 'bsq', 'bip', 'bip'].map((interleave, value) => {
    const lines = 1100 - value;
    const samples = Buffer.alloc(2048 * lines * 2, value);
    const header = `ENVI\nsamples = 2048\nlines = ${lines}\nbands = 2\ndata type = 1\ninterleave = ${interleave}\n`;
    writeFileSync(join(folder, `${value}.hdr`), header);
    writeFileSync(join(folder, `${value}.raw`), samples);
    return { samples, read: () => readImage(join(folder, `${value}.raw`)) };
  });
  const images = [];
  for (const { read } of reads) images.push(await read());
  images.push(...(await Promise.all(reads.map(({ read }) => read()))));
  expect(images.filter(({ data }, at) => !bytesOf(data).equals(reads[at % reads.length].samples)).length).toBe(0);
});
