// A feed's frames that follow each other, on their way through two steps: put in order, and then joined into items.
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outcome } from '../../shared/contracts/result.ts';
import { median, scaled } from '../../tracking/places.ts';
import type { Item } from '../../tracking/types.ts';
import type { Kind } from '../feed/files.ts';
import {
  advance,
  arrivalOf,
  chooseNext,
  isLate,
  noOrder,
  type OrderState,
  type Waiting,
  waitsMs,
} from './capture-order.ts';
import { Joiner, type JoinerOptions, type JoinerState } from './joiner.ts';
import { addStrip, noStrips, type StripWindow } from './strip-windows.ts';

export interface Entry extends Waiting {
  kind: Kind;
  /** It came while this feed was running. */
  isNew: boolean;
  takenAt: number;
  /** Called when its turn is settled, with the frame as it is to be judged. */
  onOrdered: (frame: Frame) => void;
  outcome: Promise<Outcome | undefined>;
}

/** As of the last frame that was joined. */
export interface StretchState {
  /** Its frames arrived from this time on. */
  from: number;
  order: OrderState;
  window: StripWindow;
  joiner?: JoinerState;
  /** The latest times between two frames, in milliseconds. */
  intervals: number[];
  /** No receiver is told of that frame. */
  isSilent?: boolean;
}

export const newStretch = (from: number): StretchState => ({ from, order: noOrder(), window: noStrips, intervals: [] });

export interface StretchOptions extends JoinerOptions {
  /** Before this time by `performance.now`, frames from before the feed's start may still come. */
  catchesUpUntil(): number;
  /** `isGuessed`: its turn came by the clock, so another feed might have ordered it otherwise. */
  onJoined(entry: Entry, items: Item[], isGuessed: boolean): Promise<void>;
  onLate(entry: Entry): void;
  onError: (error: unknown) => void;
}

const rememberedIntervals = 15;

export class Stretch {
  readonly state: StretchState;
  waiting: Entry[] = [];
  /** Of the frames from before the feed's start: how many are not joined yet. */
  oldCount = 0;
  hasOrderedNew = false;
  readonly #options: StretchOptions;
  readonly #joiner: Joiner;
  #order: OrderState;
  #window: Promise<StripWindow>;
  #joined: Promise<void> = Promise.resolve();
  #timer?: NodeJS.Timeout;
  #isStopped = false;

  constructor(options: StretchOptions, state: StretchState) {
    this.#options = options;
    this.#joiner = new Joiner(options, state.joiner);
    this.state = { ...state, joiner: this.#joiner.state };
    this.#order = state.order;
    this.#window = Promise.resolve(state.window);
  }

  add(entry: Entry): void {
    if (isLate(this.#order, entry)) return this.#options.onLate(entry);
    if (!entry.isNew) this.oldCount++;
    this.waiting.push(entry);
    this.orderWaiting();
  }

  /** Gives their turn to the frames that are due. */
  orderWaiting = (): void => {
    clearTimeout(this.#timer);
    while (this.waiting.length > 0 && !this.#isStopped) {
      const { entry, waitMs } = chooseNext(this.#order, this.waiting);
      const leftMs = waitMs && Math.max(entry.takenAt + waitMs, this.#options.catchesUpUntil()) - performance.now();
      if (leftMs > 0) return void (this.#timer = setTimeout(this.orderWaiting, Math.min(leftMs, waitsMs.gap)));
      this.waiting.splice(this.waiting.indexOf(entry), 1);
      this.#giveTurn(entry, waitMs === waitsMs.gap);
    }
  };

  /** Resolves once the frames that have had their turn are joined, or have been left for the next start. */
  stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    return this.#joined;
  }

  /** For a stretch that a later one follows. */
  finish = () => this.#joiner.finish({ goesOn: true });

  #giveTurn(entry: Entry, isGuessed: boolean): void {
    const { state: order, steps } = advance(this.#order, entry);
    this.#order = order;
    this.hasOrderedNew ||= entry.isNew;
    const window = this.#window.then(async (before) => {
      if (!this.#options.run.recipe.strips) return before;
      const added = await addStrip(this.#options, before, entry.frame, steps);
      entry.frame = { ...entry.frame, earlierStrips: added.earlierStrips };
      return added.window;
    });
    this.#window = window;
    window.then(() => entry.onOrdered(entry.frame), this.#options.onError);
    this.#joined = this.#joined.then(async () => {
      const [after, outcome] = await Promise.all([window, entry.outcome]);
      const picture = await this.#joiner.pictureOf(entry.frame, outcome).catch((error: unknown) => {
        if (this.#isStopped) throw error;
        // A damaged result is a gap, and must not stop the line.
        this.#options.onError(error);
        return undefined;
      });
      // From here on nothing waits, so that the state is never saved with half a frame in it.
      const { state } = this;
      const interval = (arrivalOf(entry.frame) - state.order.arrivedAt) / steps;
      if (state.order.arrivedAt > 0) state.intervals = [...state.intervals, interval].slice(-rememberedIntervals);
      Object.assign(state, { order, window: after, isSilent: entry.frame.isSilent });
      if (!entry.isNew) this.oldCount--;
      const items = this.#joiner.add(entry.frame, picture, steps).map((item) => this.#timed(item));
      await this.#options.onJoined(entry, items, isGuessed);
    });
    this.#joined.catch(this.#options.onError);
  }

  #timed(item: Item): Item {
    const intervalMs = median(this.state.intervals);
    if (!(intervalMs > 0)) return item;
    const { x, y } = scaled(item.position.velocity, 1000 / intervalMs);
    const velocityPerSecond = { x: Number(x.toFixed(1)), y: Number(y.toFixed(1)) };
    return { ...item, position: { ...item.position, velocityPerSecond } };
  }
}
