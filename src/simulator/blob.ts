// The one shape that fruit, stalks and defects are made of.
import { between, type Random, smoothStep, valueNoise } from './random.ts';

export interface Point {
  x: number;
  y: number;
}

/** An ellipse with a wavy outline. `radius` is that of a circle of the same area. */
export interface Blob extends Point {
  radius: number;
  /** How many times longer than wide it is. */
  stretch: number;
  cos: number;
  sin: number;
  raggedness: number;
  seed: number;
}

/** A blob that lies at a random angle. */
export function blob(random: Random, shape: Omit<Blob, 'cos' | 'sin' | 'seed'>): Blob {
  const angle = between(random, 0, Math.PI);
  return { ...shape, cos: Math.cos(angle), sin: Math.sin(angle), seed: Math.floor(random() * 2 ** 30) };
}

/** 0 at a blob's centre and 1 on its outline. */
export function reach(blob: Blob, x: number, y: number): number {
  const [dx, dy] = [(x - blob.x) / blob.radius, (y - blob.y) / blob.radius];
  const along = dx * blob.cos + dy * blob.sin;
  const across = dy * blob.cos - dx * blob.sin;
  const distance = Math.sqrt((along * along) / blob.stretch + across * across * blob.stretch);
  if (distance > 2) return distance;
  const waves = valueNoise(blob.seed, dx * 1.3, dy * 1.3) + 0.35 * valueNoise(blob.seed + 1, dx * 4, dy * 4);
  return distance * (1 + blob.raggedness * waves);
}

/** How much of a pixel a blob covers, given its reach there and the width of its edge in pixels. */
export const coverage = (blob: Blob, reached: number, edge = 1.4) =>
  smoothStep(-edge / 2, edge / 2, (1 - reached) * blob.radius);

/** Points of the outline, at even angles about the centre. */
export function outlineOf(blob: Blob, count: number): Point[] {
  return Array.from({ length: count }, (_, step) => {
    const [cos, sin] = [Math.cos((2 * Math.PI * step) / count), Math.sin((2 * Math.PI * step) / count)];
    // The reach is nearly proportional to the distance, so dividing by it converges at once.
    let distance = blob.radius;
    for (let round = 0; round < 3; round++) distance /= reach(blob, blob.x + distance * cos, blob.y + distance * sin);
    return { x: blob.x + distance * cos, y: blob.y + distance * sin };
  });
}
