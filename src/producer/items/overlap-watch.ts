// Notices a run without --track whose frames show each fruit several times.
import type { Frame } from '../../shared/contracts/frame.ts';
import { hasResult, type Outcome } from '../../shared/contracts/result.ts';
import { byName, bySequence } from '../../tracking/numbering.ts';
import { plainlyOverlap } from '../../tracking/overlap.ts';
import type { Picture } from '../../tracking/types.ts';

const overlapNotice =
  'These frames show the same goods moving along a belt, so each is judged and counted several times. Give --track for one verdict an item.';

const framesAtOnce = 16;
/** Of sets of frames that have objects. A run that has not shown it by then is left alone. */
const mostLooks = 12;

export class OverlapWatch {
  /** Once they have been found to. */
  notice?: string;
  readonly #onOverlap: (notice: string) => void;
  #frames: (Pick<Frame, 'input' | 'tags'> & { picture: Picture })[] = [];
  #looks = 0;

  constructor(onOverlap: (notice: string) => void) {
    this.#onOverlap = onOverlap;
  }

  /** Outcomes may come a little out of order. */
  add({ input, tags }: Frame, outcome: Outcome): void {
    if (this.notice || this.#looks >= mostLooks || !hasResult(outcome) || !outcome.details?.objects) return;
    const picture = { width: outcome.width, height: outcome.height, objects: outcome.details.objects };
    if (this.#frames.push({ input, tags, picture }) >= framesAtOnce) this.look();
  }

  /** Looks at the frames since the last look, however few. */
  look(): void {
    const pictures = this.#frames
      .splice(0)
      .sort((a, b) => bySequence(a, b) || byName(a, b))
      .map(({ picture }) => picture);
    if (pictures.every(({ objects }) => objects.length === 0)) return;
    this.#looks++;
    if (plainlyOverlap(pictures)) this.#onOverlap((this.notice = overlapNotice));
  }
}
