// Which tiles of a long sheet are in view. Only those are in the page, so 10,000 cost no more than 30.
import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { rem } from '../../../monitor/browser/parts/axes.ts';

/** A row counts as seen when this share of it is in view. */
const seenShare = 0.85;

/** `tileRem` is a tile's least side. */
export function useGrid(box: RefObject<HTMLElement | null>, count: number, tileRem: number) {
  const [{ width, height, top }, setBox] = useState({ width: 0, height: 0, top: 0 });
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const measure = () => setBox({ width: element.clientWidth, height: element.clientHeight, top: element.scrollTop });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', measure);
    measure();
    return () => observer.disconnect();
  }, []);

  const columns = Math.max(2, Math.floor(width / (tileRem * rem())));
  const side = width / columns || 1;
  const placesOf = (firstRow: number, endRow: number) =>
    [Math.max(0, firstRow * columns), Math.min(count, Math.max(endRow, firstRow + 1) * columns)] as const;
  const [firstRow, endRow] = [top / side, (top + height) / side];
  const seen = placesOf(Math.ceil(firstRow + seenShare - 1), Math.floor(endRow + 1 - seenShare));
  const drawn = placesOf(Math.floor(firstRow) - 1, Math.ceil(endRow) + 1);
  const topOf = (place: number) => Math.floor(place / columns) * side;
  return {
    columns,
    isMeasured: width > 0,
    /** The first place of each, and the one after its last. */
    seen,
    drawn,
    style: {
      height: `${topOf(count + columns - 1)}px`,
      paddingTop: `${topOf(drawn[0])}px`,
      gridTemplateColumns: `repeat(${columns}, 1fr)`,
      gridAutoRows: `${side}px`,
    },
    /** Scrolls as little as shows this place, or with `isFirst` until its row is the first. */
    reveal(place: number, isFirst = false) {
      if (place >= seen[0] && place < seen[1]) return;
      box.current?.scrollTo(0, isFirst || place < seen[0] ? topOf(place) : topOf(place) + side - height);
    },
  };
}
