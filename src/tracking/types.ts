// An object is what one frame shows. An item is one fruit, through all the frames that show it.
import type { InspectedObject } from '../grading/types.ts';

export interface Point {
  x: number;
  y: number;
}

/** Where an item was last seen, in the pixels of that frame's result. */
export interface ItemPosition {
  /** The frame's id. */
  frame: string;
  /** The frame's `receivedAt`. */
  time: string;
  tags: Record<string, string>;
  /** Of the whole item, so it lies outside the frame where only its end was left. */
  centroid: Point;
  /** In pixels a frame. */
  velocity: Point;
  /** On a feed: in pixels a second. */
  velocityPerSecond?: Point;
}

/** One fruit, or one piece of any other goods. Its sizes are the medians of its whole views, and its defects the most that one view showed. */
export interface Item
  extends Omit<InspectedObject, 'number' | 'box' | 'centroid' | 'mean' | 'touchesEdge' | 'verdict'> {
  /** The id of the frame in which it was first seen by itself, and its object's number there. */
  item: string;
  verdict: 'pass' | 'reject';
  /** Some frame showed all of it, by itself. Otherwise its sizes are not its true ones, and it is rejected. */
  seenWhole: boolean;
  /** How many frames showed it. */
  views: number;
  /** Their ids, in order. Of more than 100, those in which it had moved least are left out. */
  frames: string[];
  /** For each of `frames`: the number of its object there. */
  objectNumbers: number[];
  /** The one of `frames` to look at. */
  worstFrame: string;
  position: ItemPosition;
  /** The model that judged it. */
  model?: string;
}
