// The work of giving marks to pictures, with all that there is to say of it.
import { PictureIndex } from '../pictures.ts';
import type { ExampleFile } from '../types.ts';

export class Marking {
  /** Each is a reason to stop. */
  readonly problems: string[] = [];
  readonly notes: string[] = [];
  /** What is neither a picture nor a mark of one. */
  readonly passedOver: string[] = [];
  readonly #index: PictureIndex;

  constructor(examples: ExampleFile[]) {
    this.#index = new PictureIndex(examples);
  }

  knowsAny(paths: string[]): boolean {
    return paths.some((path) => this.#index.meantBy(path, false).length > 0);
  }

  /** By the first of `paths` that means any picture. Where there is none, or several, that is a problem. */
  pictureFor(address: string, paths: string[], isDefect: boolean): ExampleFile | undefined {
    const [picture, other] =
      paths.map((path) => this.#index.meantBy(path, isDefect)).find((some) => some.length > 0) ?? [];
    if (!picture)
      this.problems.push(
        `${address} marks a picture named ${paths[0]?.replace(/^(.*\/)?marks\//, '')}, but the examples hold none.`,
      );
    else if (!other) return picture;
    else {
      const advice = `Name it by the picture's path, such as marks/CLASS/${picture.name}`;
      this.problems.push(`${address} could mark ${picture.name} or ${other.name}. ${advice}.`);
    }
  }
}
