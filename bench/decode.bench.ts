// `readImage` on a 512 × 512 × 66 cube of 16 bits in each layout: against a plain read, or compressed against tifffile.
import assert from 'node:assert';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readImage } from 'segline';
import { decodeImage } from '../src/imaging/decode.ts';
import { bytesOf } from '../src/imaging/samples.ts';
import { tiffOf } from '../test/imaging/tiff/writer.ts';
import { toys } from './support/images.ts';
import { askPeer } from './support/peers.ts';
import { printTable } from './support/report.ts';

const repeats = 7;
const folder = mkdtempSync(join(tmpdir(), 'segline-decode-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

// First, since a child's peak memory starts from its parent's.
const huge = join(folder, 'huge.tif');
const claim = { ImageWidth: [100_000], ImageLength: [100_000], RowsPerStrip: [100_000] };
writeFileSync(huge, tiffOf([{ width: 8, height: 8, blocks: [Buffer.alloc(64)], tags: claim }]));
const script = `
  const { readImage } = await import('segline');
  const { code } = await readImage(process.argv[1]).catch((error) => error);
  console.log(JSON.stringify({ code, 'peak MB': process.resourceUsage().maxRSS / 1024 }));`;
const start = performance.now();
const { stdout } = spawnSync(process.execPath, ['--input-type=module', '-e', script, huge]);
printTable('A TIFF that claims 100,000 × 100,000, in a new process (target: refused within 1,000 ms and 512 MB)', [
  { ms: performance.now() - start, ...JSON.parse(stdout.toString()) },
]);

const { width, height, bands, data } = await toys(66);
const samples = join(folder, 'samples');
writeFileSync(samples, bytesOf(data));

/** The best of several runs. CPU time counts every thread. */
async function time(work: () => Promise<unknown>) {
  const best = { ms: Number.POSITIVE_INFINITY, cpuMs: Number.POSITIVE_INFINITY };
  for (let run = 0; run < repeats; run++) {
    const [start, cpu] = [performance.now(), process.cpuUsage()];
    await work();
    const { user, system } = process.cpuUsage(cpu);
    best.ms = Math.min(best.ms, performance.now() - start);
    best.cpuMs = Math.min(best.cpuMs, (user + system) / 1000);
  }
  return best;
}

async function compare(layout: string, path: string, peer: { ms: number; cpuMs: number }, target: number) {
  assert(bytesOf((await readImage(path)).data).equals(bytesOf(data)), `${layout} is misread`);
  const { ms, cpuMs } = await time(() => readImage(path));
  // `readImage` reads each large file into the memory of the last. A worker, and a first call, take fresh memory.
  const fresh = await time(async () => {
    const names = path.endsWith('.raw') ? [path.replace(/raw$/, 'hdr'), path] : [path];
    await decodeImage(await Promise.all(names.map(async (name) => ({ name, bytes: await readFile(name) }))));
  });
  rmSync(path);
  return {
    layout,
    'peer ms': peer.ms,
    ms,
    times: ms / peer.ms,
    target,
    'in CPU time': cpuMs / peer.cpuMs,
    'in fresh memory': fresh.ms / peer.ms,
  };
}

const againstRead = async (layout: string, path: string) => compare(layout, path, await time(() => readFile(path)), 3);

function saveTiff(options: object): string {
  const path = join(folder, 'cube.tif');
  askPeer('bench/peers/tiff.py', { samples, shape: [height, width, bands], path, options });
  return path;
}

function saveEnvi(interleave: string, bigEndian: boolean): string {
  const steps = { bsq: [1, width, width * height], bil: [1, width * bands, width], bip: [bands, width * bands, 1] };
  const [stepX, stepY, stepBand] = steps[interleave];
  const stored = new Uint16Array(data.length);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      for (let band = 0; band < bands; band++) stored[x * stepX + y * stepY + band * stepBand] = data[at++];
    }
  }
  const fields = { samples: width, lines: height, bands, 'data type': 12, interleave, 'byte order': Number(bigEndian) };
  const lines = Object.entries(fields).map(([key, value]) => `${key} = ${value}\n`);
  writeFileSync(join(folder, 'envi.hdr'), `ENVI\n${lines.join('')}`);
  writeFileSync(join(folder, 'envi.raw'), bigEndian ? bytesOf(stored).swap16() : bytesOf(stored));
  return join(folder, 'envi.raw');
}

const interleaved = { planarconfig: 'contig' };
const planar = { planarconfig: 'separate' };
const tile = [128, 128];

const uncompressed = [];
for (const [layout, options] of Object.entries({
  interleaved,
  'interleaved, big-endian': { ...interleaved, byteorder: '>' },
  'interleaved, tiles': { ...interleaved, tile },
  planar,
  'planar, a row a strip': { ...planar, rowsperstrip: 1 },
  'planar, tiles': { ...planar, tile },
  'planar, tiles, big-endian': { ...planar, tile, byteorder: '>' },
  'a page for each band': {},
})) {
  uncompressed.push(await againstRead(`TIFF, ${layout}`, saveTiff(options)));
}
for (const interleave of ['bip', 'bil', 'bsq']) {
  for (const bigEndian of [false, true]) {
    const layout = `ENVI, ${interleave.toUpperCase()}${bigEndian ? ', big-endian' : ''}`;
    uncompressed.push(await againstRead(layout, saveEnvi(interleave, bigEndian)));
  }
}
printTable('Uncompressed, from the path to the samples, against a plain read of the file', uncompressed);

const compressed = [];
for (const [layout, options] of Object.entries({
  deflate: { ...interleaved, compression: 'zlib' },
  'deflate, predictor': { ...interleaved, compression: 'zlib', predictor: true },
  'deflate, predictor, planar, tiles': { ...planar, compression: 'zlib', predictor: true, tile },
  'deflate, planar, 8 rows a strip': { ...planar, compression: 'zlib', rowsperstrip: 8 },
  'deflate, a page for each band': { compression: 'zlib' },
  'deflate, one strip': { ...interleaved, compression: 'zlib', rowsperstrip: height },
  LZW: { ...interleaved, compression: 'lzw' },
  'LZW, predictor, planar': { ...planar, compression: 'lzw', predictor: true },
  PackBits: { ...interleaved, compression: 'packbits' },
  'PackBits, planar': { ...planar, compression: 'packbits' },
})) {
  const path = saveTiff(options);
  compressed.push(await compare(layout, path, askPeer('bench/peers/tiff.py', { path, repeats }), 1.5));
}
printTable('Compressed TIFF, from the path to the samples, against tifffile', compressed);
