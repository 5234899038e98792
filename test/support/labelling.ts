// The labelling page as its user meets it: by what it shows, the pointer and the keys.
import { copyFileSync, mkdirSync, readdirSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { Page } from 'playwright-core';
import { hashOf } from '../../src/shared/contracts/frame.ts';

/** Copies pictures into one folder under names that tell nothing, and gives each new name's old path. */
export function mixInto(folder: string, paths: string[]): Map<string, string> {
  mkdirSync(folder, { recursive: true });
  const mixed = new Map(paths.map((path, place) => [`shot-${hashOf(place, 8)}${extname(path)}`, path]));
  for (const [name, path] of mixed) copyFileSync(path, join(folder, name));
  return mixed;
}

/** The paths of the files under a folder, but for hidden ones. */
export const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => extname(path) && !path.startsWith('.'))
    .sort();

const patience = { timeout: 300_000 };

/** Waits until all is read, saved, taught and judged. */
export async function settled(page: Page): Promise<void> {
  await page.getByText('Saved', { exact: true }).waitFor(patience);
  await page.waitForFunction(() => !/to go|Teaching, |Saving/.test(document.body.innerText), undefined, patience);
}

export async function openSheet(page: Page, title: string): Promise<void> {
  await page.getByRole('navigation').getByText(title, { exact: true }).click();
  await page.getByRole('listbox', { name: title, exact: true }).getByRole('option').first().waitFor();
}

/** The tiles that are all but wholly in view. */
export const tilesInView = (page: Page) =>
  page.$$eval('[role=option]', (tiles) => {
    const view = document.querySelector('[role=listbox]').getBoundingClientRect();
    return tiles.flatMap((tile) => {
      const { top, bottom, height, x, width } = tile.getBoundingClientRect();
      if (Math.min(bottom, view.bottom) - Math.max(top, view.top) < 0.86 * height) return [];
      const [label, score] = ['.kind', '.score'].map((part) => tile.querySelector(part)?.textContent.toLowerCase());
      return { name: tile.ariaLabel, label, score, x: x + width / 2, y: top + height / 2 };
    });
  });

/** Waits for the marking view, and gives the place on the screen of a pixel of its picture, which is shown whole. */
export async function markingStage(page: Page, { width, height }: { width: number; height: number }) {
  const box = await page.locator('.stage[aria-busy=false]').boundingBox(patience);
  const scale = 0.96 * Math.min(box.width / width, box.height / height);
  return (x: number, y: number): [number, number] => [
    box.x + box.width / 2 + (x + 0.5 - width / 2) * scale,
    box.y + box.height / 2 + (y + 0.5 - height / 2) * scale,
  ];
}
