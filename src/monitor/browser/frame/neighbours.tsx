import { ChevronLeft, ChevronRight } from 'lucide-preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Neighbours } from '../../server/api.ts';
import { useKeys } from '../keys.ts';
import { usePolled } from '../requests.ts';
import { type Query, replace, withQuery } from '../route.ts';

interface NeighboursProps {
  id: string;
  /** The path of a frame, or of an item. */
  pathOf: (id: string) => string;
  list: Query;
}

/** Previous and Next, by button and by key. At either end of its list, it waits for more. */
export function PreviousAndNext({ id, pathOf, list }: NeighboursProps) {
  const { value, isCurrent } = usePolled<Neighbours>(withQuery(`${pathOf(id)}/neighbours`, list), (known) =>
    known?.previous && known.next ? undefined : 1000,
  );
  // Keys may be pressed faster than neighbours become known, so the steps are counted and taken one by one.
  const [owed, setOwed] = useState(0);
  const leaving = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (leaving.current === id) return;
    leaving.current = undefined;
    if (owed === 0 || !isCurrent) return;
    const next = value?.[owed > 0 ? 'next' : 'previous'];
    setOwed((steps) => (next ? steps - Math.sign(owed) : 0));
    if (!next) return;
    leaving.current = id;
    replace(withQuery(`#/${pathOf(next)}`, list));
  }, [owed, isCurrent, id]);
  const step = (by: number) => () => setOwed((steps) => steps + by);
  useKeys({ ArrowLeft: step(-1), ArrowRight: step(1) });
  return (
    <nav class="pages" aria-label="Frames">
      <button type="button" title="Previous (←)" disabled={!value?.previous} onClick={step(-1)}>
        <ChevronLeft /> Previous
      </button>
      <button type="button" title="Next (→)" disabled={!value?.next} onClick={step(1)}>
        Next <ChevronRight />
      </button>
    </nav>
  );
}
