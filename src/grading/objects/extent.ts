// How far a set of points reaches in each of a fixed fan of directions. Unlike hulls, two of these join in constant time.

/** A multiple of four, so that a quarter turn or a mirroring changes nothing. */
const count = 32;
export const directions = Array.from({ length: count }, (_, direction) => direction);
export const opposite = (direction: number) => (direction + count / 2) % count;

const cosines = Float64Array.from(directions, (direction) => Math.cos((2 * Math.PI * direction) / count));
const sines = Float64Array.from(directions, (direction) => Math.sin((2 * Math.PI * direction) / count));

export class Extent {
  readonly #reaches = directions.map(() => -Infinity);

  reach(direction: number): number {
    return this.#reaches[direction] as number;
  }

  width(direction: number): number {
    return this.reach(direction) + this.reach(opposite(direction));
  }

  addDisc(x: number, y: number, radius: number): void {
    const reaches = this.#reaches;
    for (let direction = 0; direction < count; direction++) {
      const along = x * (cosines[direction] as number) + y * (sines[direction] as number) + radius;
      if (along > (reaches[direction] as number)) reaches[direction] = along;
    }
  }

  add(other: Extent): void {
    for (const direction of directions)
      this.#reaches[direction] = Math.max(this.reach(direction), other.reach(direction));
  }
}
