// Classes on a preview: a tint for each, and a legend along the bottom.
import type { ClassShares, InspectedRegion } from '../../grading/types.ts';
import { type Colour, classColours } from './class-colours.ts';
import { black, blend, type Canvas, fillBox, forEachBorder, longSide, stamp, white } from './draw.ts';
import { lettering } from './lettering.ts';

const tint = 0.6;

/** The belt stays as it is, since the shares leave it out. */
export function tintClasses(canvas: Canvas, regions: InspectedRegion[], shares: ClassShares): void {
  const { rgb, labels } = canvas;
  const colours = classColours(Object.keys(shares));
  const byLabel: (Colour | undefined)[] = [
    undefined,
    ...regions.map((region) =>
      region.class === undefined || region.object === 0 ? undefined : colours.get(region.class),
    ),
  ];
  for (let pixel = 0; pixel < labels.length; pixel++) {
    const colour = byLabel[labels[pixel] as number];
    if (!colour) continue;
    // The tint goes on the pixel's grey: on its own colour it would look like another class's.
    const at = 3 * pixel;
    const grey = ((rgb[at] as number) + 2 * (rgb[at + 1] as number) + (rgb[at + 2] as number)) / 4;
    for (let channel = 0; channel < 3; channel++)
      rgb[at + channel] = grey * (1 - tint) + (colour[channel] as number) * tint;
  }
  forEachBorder(canvas, (first, second) => {
    if (byLabel[labels[first] as number] !== byLabel[labels[second] as number]) blend(rgb, first, black, 0.4);
  });
}

const percent = (share: number) => (share < 0.01 ? '<1%' : `${Math.round(100 * share)}%`);

/** The classes that the frame shows, the largest first, in as many rows as they need within its lower third. */
export async function drawLegend(canvas: Canvas, shares: ClassShares): Promise<void> {
  const colours = classColours(Object.keys(shares));
  const shown = Object.entries(shares)
    .filter(([, share]) => share > 0)
    .sort(([, a], [, b]) => b - a);
  const height = Math.round(longSide(canvas) / (shown.length > 6 ? 40 : 28));
  const inset = Math.round(height / 6);
  const entries = [];
  let [x, row] = [0, 0];
  for (const [name, share] of shown) {
    const texts = [await lettering(name, height), await lettering(` ${percent(share)}`, height)] as const;
    const width = height + texts[0].width + texts[1].width + 4 * inset;
    if (x > 0 && x + width > canvas.width) [x, row] = [0, row + 1];
    if (row > 0 && (row + 1) * (height + inset) > canvas.height / 3) break;
    entries.push({ x: x + inset, row, texts, colour: colours.get(name) as Colour });
    x += width;
  }
  if (entries.length === 0) return;
  const top = canvas.height - ((entries.at(-1)?.row ?? 0) + 1) * (height + inset);
  fillBox(canvas, { x: 0, y: top - inset, width: canvas.width, height: canvas.height }, black, 0.75);
  for (const { x, row, texts, colour } of entries) {
    const y = top + row * (height + inset);
    fillBox(canvas, { x, y, width: height, height }, colour);
    stamp(canvas, texts[0], x + height + inset, y, white);
    stamp(canvas, texts[1], x + height + inset + texts[0].width, y, white);
  }
}
