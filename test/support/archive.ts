// Scratch folders of small images, and what tests ask of a finished run.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { onTestFinished } from 'vitest';
import { killCommands } from './cli.ts';
import { cells } from './scenes.ts';

export function smallPng(seed = 1, size = 32) {
  const { data } = cells(size, size, 3, { seed, count: 5 });
  return sharp(data, { raw: { width: size, height: size, channels: 3 } })
    .png()
    .toBuffer();
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>): void {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
}

/** A folder with these files, which goes when the test ends. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'segline-')));
  onTestFinished(() => {
    killCommands();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  writeFiles(folder, files);
  return folder;
}

/** `in/000.png` and on. */
export async function numberedPngs(count: number, size = 32) {
  const kinds = await Promise.all([1, 2, 3, 4].map((seed) => smallPng(seed, size)));
  const nameOf = (index) => `in/${String(index).padStart(3, '0')}.png`;
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [nameOf(index), kinds[index % 4]]));
}

export const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
