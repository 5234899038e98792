/** Gives numbers from 0 up to 1. */
export type Random = () => number;

function hash(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
  return (mixed ^ (mixed >>> 15)) >>> 0;
}

/** SplitMix32, from any number of whole seeds. */
export function seeded(...seeds: number[]): Random {
  let state = seeds.reduce((mixed, seed) => hash(mixed + seed), 1) | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    return hash(state) / 2 ** 32;
  };
}

export const between = (random: Random, low: number, high: number) => low + (high - low) * random();

export const gaussian = (random: Random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

export const mix = (from: number, to: number, share: number) => from + (to - from) * share;

/** 0 below `low` and 1 above `high`, with an S-curve between. */
export function smoothStep(low: number, high: number, value: number): number {
  const share = Math.min(1, Math.max(0, (value - low) / (high - low)));
  return share * share * (3 - 2 * share);
}

/** A smooth random field from -1 to 1, whose features are about one unit wide. */
export function valueNoise(seed: number, x: number, y: number): number {
  const [column, row] = [Math.floor(x), Math.floor(y)];
  const corner = (seed + Math.imul(column, 0x1f123bb5) + Math.imul(row, 0x5f356495)) | 0;
  const across = smoothStep(0, 1, x - column);
  const top = mix(hash(corner), hash(corner + 0x1f123bb5), across);
  const bottom = mix(hash(corner + 0x5f356495), hash(corner + 0x5f356495 + 0x1f123bb5), across);
  return mix(top, bottom, smoothStep(0, 1, y - row)) / 2 ** 31 - 1;
}
