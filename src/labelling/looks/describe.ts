// A few hundred numbers that are near each other for pictures that look alike. They need no teaching.
import type { Picture } from '../../imaging/pictures/display.ts';

const side = 64;
const hues = 9;
const steps = 6;
const cellsAcross = 16;

/** Where the numbers that tell a place in the picture begin. Those before them count colours and textures anywhere. */
export const layoutStart = hues ** 2 + 2 * steps ** 2;
export const lookLength = layoutStart + cellsAcross ** 2;

/** The mean red, green and blue of each of `side` × `side` boxes, from at most 3 × 3 of its pixels. */
function shrunk({ width, height, rgb }: Picture): Float32Array {
  const samples = Math.min(3, Math.ceil(Math.max(width, height) / side));
  const count = side * samples;
  const share = 1 / (255 * samples ** 2);
  const columns = Uint32Array.from({ length: count }, (_, x) => 3 * Math.floor(((x + 0.5) * width) / count));
  const means = new Float32Array(3 * side * side);
  for (let y = 0; y < count; y++) {
    const row = 3 * width * Math.floor(((y + 0.5) * height) / count);
    for (let x = 0, box = 3 * side * Math.floor(y / samples); x < count; box += 3) {
      for (const end = x + samples; x < end; x++) {
        const pixel = row + (columns[x] as number);
        (means[box] as number) += share * (rgb[pixel] as number);
        (means[box + 1] as number) += share * (rgb[pixel + 1] as number);
        (means[box + 2] as number) += share * (rgb[pixel + 2] as number);
      }
    }
  }
  return means;
}

/** Shares one count among the four bins around (x, y), which run from 0 to 1, so that a small change moves little. */
function count(bins: Float32Array, across: number, x: number, y: number): void {
  const column = Math.min(Math.max(x, 0), 0.999) * (across - 1);
  const row = Math.min(Math.max(y, 0), 0.999) * (across - 1);
  const right = column - Math.floor(column);
  const down = row - Math.floor(row);
  const at = Math.floor(row) * across + Math.floor(column);
  (bins[at] as number) += (1 - right) * (1 - down);
  (bins[at + 1] as number) += right * (1 - down);
  (bins[at + across] as number) += (1 - right) * down;
  (bins[at + across + 1] as number) += right * down;
}

/** From a chroma to 0..1, with finer steps near grey. */
const hueOf = (chroma: number) => 0.5 + 0.6 * Math.sign(chroma) * Math.sqrt(Math.abs(chroma));

export function lookOf(picture: Picture): Float32Array {
  const means = shrunk(picture);
  const tones = new Float32Array(side * side);
  const look = new Float32Array(lookLength);
  const [byTone, bySaturation] = [look.subarray(hues ** 2), look.subarray(hues ** 2 + steps ** 2)];
  const cellSide = side / cellsAcross;
  for (let y = 0, box = 0; y < side; y++) {
    for (let x = 0; x < side; x++, box++) {
      const red = means[3 * box] as number;
      const green = means[3 * box + 1] as number;
      const blue = means[3 * box + 2] as number;
      // The constant keeps the noise of dark pixels from counting as colour.
      const sum = red + green + blue + 0.1;
      const tone = Math.sqrt(sum / 3.1);
      tones[box] = tone;
      const redness = (red - green) / sum;
      const yellowness = (red + green - 2 * blue) / (2 * sum);
      const across = tone - (tones[x > 0 ? box - 1 : box] as number);
      const down = tone - (tones[y > 0 ? box - side : box] as number);
      const roughness = 2.5 * Math.sqrt(Math.abs(across) + Math.abs(down));
      count(look, hues, hueOf(redness), hueOf(yellowness));
      count(byTone, steps, tone, roughness);
      count(bySaturation, steps, 1.5 * Math.sqrt(Math.abs(redness) + Math.abs(yellowness)), roughness);
      (look[layoutStart + Math.floor(y / cellSide) * cellsAcross + Math.floor(x / cellSide)] as number) += tone;
    }
  }
  return look.map((sum, at) => {
    if (at >= layoutStart) return sum / cellSide ** 2 / cellsAcross;
    // Roots of shares let a small patch count. Colour says more of the goods than the lamps' brightness does.
    return ((at < hues ** 2 ? 4 : 1) * Math.sqrt(sum)) / side;
  });
}
