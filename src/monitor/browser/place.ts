// Where the user was, so that going back returns there.
import { type Query, withQuery } from './route.ts';

export const place: {
  /** What the Line view last showed. */
  line?: Query;
  /** The frame that was last open, and the address of the list that it was opened from. */
  frame?: { id: string; list: string };
  /** How far a list was scrolled when a frame was opened from it. */
  scrollTop?: number;
} = {};

export const lineLink = () => withQuery('#/', place.line ?? {});

/** The element that scrolls. */
export const scroller = () => document.querySelector('main') as HTMLElement;
