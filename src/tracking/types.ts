// An object is what one frame shows. An item is one fruit, through all the frames that show it.
import type { Grade } from '../grading/grades/measures.ts';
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

export interface Size {
  width: number;
  height: number;
}

export interface Picture extends Size {
  objects: InspectedObject[];
}

/** What one frame showed. */
export interface Sighting {
  id: string;
  time: string;
  tags: Record<string, string>;
  /** Absent for a frame that failed or was not fit. */
  picture?: Picture;
  /** How many frames on from the one before it is, by their numbers. Default 1. */
  steps?: number;
  /** For joined strips: about how far the goods have moved since the picture before. */
  shift?: Point;
  /** Which model and grades judged it. Default 0. */
  rules?: number;
}

export type Seen = Sighting & Required<Pick<Sighting, 'picture' | 'steps'>>;

/** What an item's verdict needs of one of its objects. */
export interface View extends Omit<InspectedObject, 'box' | 'centroid' | 'mean' | 'reason' | 'grade'> {
  frame: string;
  /** What raised its score. */
  cause?: string;
  /** Counts the pictures. */
  order: number;
  rules: number;
  /** How far the belt had moved since the view before, in pixels. */
  moved: number;
  /** The serial numbers of the other tracks that lay in the same object. */
  sharedWith?: number[];
  /** The item showed as several objects, of which this is the largest. */
  isPiece?: boolean;
}

/** An item's way through the view, before it is judged. */
export interface Passage {
  id: string;
  /** With those that `views` has no room for. */
  viewCount: number;
  views: View[];
  /** On this line, views that the frame's edge cuts have been scoring as whole ones do. */
  trustsCutViews: boolean;
  position: ItemPosition;
}

/** What the items of one model and its grades are judged by. */
export interface ItemRules {
  scoreLimit: number;
  grades?: Grade[];
  /** The share of sound objects whose score is over 1. */
  falseRejects: number;
  model?: string;
}
