import { Pause } from 'lucide-preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { scroller } from '../place.ts';

const briefMs = 3000;

/**
 * Pictures that move cannot be clicked, so they stand still for a moment after a finger, the focus or the page moves,
 * and for `pointerMs` after the pointer does. That has an end, since a wall screen's pointer may rest anywhere.
 */
export function useHold(pointerMs = briefMs) {
  const [isHeld, setHeld] = useState(false);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  function holdFor(ms: number) {
    setHeld(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setHeld(false), ms);
  }
  const hold = () => holdFor(briefMs);
  useEffect(() => {
    const page = scroller();
    page.addEventListener('scroll', hold, { passive: true });
    return () => page.removeEventListener('scroll', hold);
  }, []);
  // A browser also reports a move where the page has changed under a pointer at rest.
  const pointer = useRef('');
  function onPointerMove({ pointerType, screenX, screenY }: PointerEvent) {
    if (pointer.current !== `${screenX} ${screenY}`) holdFor(pointerType === 'mouse' ? pointerMs : briefMs);
    pointer.current = `${screenX} ${screenY}`;
  }
  const onPointerLeave = ({ pointerType }: PointerEvent) => pointerType === 'mouse' && setHeld(false);
  const note = (
    <span class="held" hidden={!isHeld}>
      <Pause /> Held while you choose
    </span>
  );
  return { isHeld, note, handlers: { onPointerMove, onPointerDown: hold, onFocusIn: hold, onPointerLeave } };
}
