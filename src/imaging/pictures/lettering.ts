// Text as a stencil. Capitals are drawn from strokes, which is quick and needs no font on the machine.
import { loadSharp } from '../load-sharp.ts';
import { clamped, type Stencil } from './draw.ts';

/** Each glyph's strokes, with `|` between them. A stroke joins points `xy` on a grid where a capital is 8 high. */
const glyphs: Record<string, string> = {
  A: '08 30 68|16 56',
  B: '08 00 40 51 53 44 04 54 65 67 58 08',
  C: '61 50 10 01 07 18 58 67',
  D: '00 40 62 66 48 08 00',
  E: '60 00 08 68|04 54',
  F: '60 00 08|04 54',
  G: '61 50 10 01 07 18 58 67 64 34',
  H: '00 08|60 68|04 64',
  I: '00 08',
  J: '50 57 48 18 07 06',
  K: '00 08|60 05|23 68',
  L: '00 08 58',
  M: '08 00 46 80 88',
  N: '08 00 68 60',
  O: '10 50 61 67 58 18 07 01 10',
  P: '08 00 50 61 64 55 05',
  Q: '10 50 61 67 58 18 07 01 10|46 69',
  R: '08 00 50 61 63 54 04|34 68',
  S: '61 50 10 01 03 14 54 65 67 58 18 07',
  T: '00 60|30 38',
  U: '00 07 18 58 67 60',
  V: '00 38 60',
  W: '00 28 42 68 80',
  X: '00 68|60 08',
  Y: '00 34 60|34 38',
  Z: '00 60 08 68',
  '0': '10 40 51 57 48 18 07 01 10',
  '1': '02 20 28',
  '2': '01 10 40 51 53 08 58',
  '3': '01 10 40 51 53 44 24 44 55 57 48 18 07',
  '4': '48 40 06 56',
  '5': '50 00 04 13 43 54 57 48 18 07',
  '6': '51 40 10 01 07 18 48 57 55 44 04',
  '7': '00 50 28',
  '8': '14 03 01 10 40 51 53 44 14 05 07 18 48 57 55 44',
  '9': '07 18 48 57 51 40 10 01 03 14 54',
  ' ': '',
  '-': '05 35',
  _: '09 59',
  '+': '04 64|31 37',
  '.': '08 08',
  ',': '18 09',
  ':': '03 03|08 08',
  '/': '08 40',
  '(': '20 02 06 28',
  ')': '00 22 26 08',
  "'": '00 02',
  '<': '51 04 57',
  '>': '01 54 07',
  '&': '68 12 11 20 30 41 42 05 07 18 38 65',
  '%': '08 70|00 20 22 02 00|56 76 78 58 56',
  '?': '01 10 40 51 53 34 25|28 28',
  '✓': '05 38 81',
  '✗': '00 88|80 08',
};

const capHeight = 8;
const gap = 2.6;
const spaceWidth = 2;
const halfStroke = 0.62;
/** Around the capitals, in the grid's units. */
const margin = 2;
export const longestText = 24;

type Point = [x: number, y: number];

function drawStroke({ width, height, cover }: Stencil, [fromX, fromY]: Point, [toX, toY]: Point, radius: number): void {
  const [alongX, alongY] = [toX - fromX, toY - fromY];
  const [left, right] = [Math.min(fromX, toX) - radius - 1, Math.min(width, Math.max(fromX, toX) + radius + 1)];
  for (let y = 0; y < height; y++) {
    for (let x = Math.max(0, Math.floor(left)); x < right; x++) {
      const [offX, offY] = [x + 0.5 - fromX, y + 0.5 - fromY];
      const along = clamped((offX * alongX + offY * alongY) / (alongX ** 2 + alongY ** 2 || 1));
      const distance = Math.hypot(offX - along * alongX, offY - along * alongY);
      cover[y * width + x] = Math.max(cover[y * width + x] as number, 255 * clamped(radius + 0.5 - distance));
    }
  }
}

function fromStrokes(characters: string[], height: number): Stencil {
  const unit = height / (capHeight + 2 * margin);
  const strokes: Point[][] = [];
  let pen = margin;
  for (const character of characters) {
    const written = (glyphs[character] ?? (glyphs['?'] as string))
      .split('|')
      .map((stroke) => stroke.match(/\d\d/g) ?? []);
    const pointOf = (xy: string): Point => [(pen + Number(xy[0])) * unit, (margin + Number(xy[1])) * unit];
    strokes.push(...written.map((stroke) => stroke.map(pointOf)));
    pen += gap + (character === ' ' ? spaceWidth : Math.max(...written.flat().map((xy) => Number(xy[0]))));
  }
  const width = Math.round((pen - gap + margin) * unit);
  const stencil = { width, height, cover: new Uint8Array(width * height) };
  // A tick or a cross has to show in a thumbnail.
  const radius = halfStroke * unit * (/^[✓✗]$/.test(characters.join('')) ? 1.6 : 1);
  for (const stroke of strokes) {
    for (let at = 1; at < stroke.length; at++)
      drawStroke(stencil, stroke[at - 1] as Point, stroke[at] as Point, radius);
  }
  return stencil;
}

/** For other scripts, such as Cyrillic or Chinese, which only the machine's fonts can show. */
async function fromFonts(text: string, height: number): Promise<Stencil> {
  // sharp reads its text as markup.
  const escaped = text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const sharp = await loadSharp();
  const { data, info } = await sharp({ text: { text: escaped, font: `sans bold ${0.8 * height}`, dpi: 72 } })
    .extractChannel(0)
    .raw()
    .toBuffer({ resolveWithObject: true });
  const [inset, top] = [Math.round(height / 6), Math.round((height - info.height) / 2)];
  const width = info.width + 2 * inset;
  const cover = new Uint8Array(width * height);
  for (let y = Math.max(0, top); y < Math.min(height, top + info.height); y++) {
    cover.set(data.subarray((y - top) * info.width, (y - top + 1) * info.width), y * width + inset);
  }
  return { width, height, cover };
}

async function draw(text: string, height: number): Promise<Stencil> {
  const all = Array.from(text.replace(/\p{Cc}/gu, ' '));
  const shown = all.length > longestText ? `${all.slice(0, longestText - 2).join('')}..` : all.join('');
  const capitals = Array.from(shown.toUpperCase().normalize('NFKD').replace(/\p{M}/gu, ''));
  const strokes = () => fromStrokes(capitals, height);
  return capitals.every((character) => character in glyphs) ? strokes() : fromFonts(shown, height).catch(strokes);
}

// Frame after frame has the same few words.
const drawn = new Map<string, Promise<Stencil>>();
const mostKept = 500;

/** One line of text with a margin round it, `height` pixels high in all. Long text is cut short. */
export function lettering(text: string, height: number): Promise<Stencil> {
  const key = `${height} ${text}`;
  if (drawn.size > mostKept) drawn.clear();
  const stencil = drawn.get(key) ?? draw(text, height);
  drawn.set(key, stencil);
  return stencil;
}
