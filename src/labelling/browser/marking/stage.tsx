// The picture that is being marked, and what the pointer and the wheel do on it.
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { RefObject } from 'preact';
import { paintBackdrop } from '../../../monitor/browser/frame/paint.ts';
import type { useViewport } from '../../../monitor/browser/frame/viewport.ts';
import { colourOf } from '../../../monitor/browser/parts/colours.ts';
import { classColour, largestShareOf } from './classes.ts';
import { type Layer, maskOfStroke, type Point, paintMarks } from './shapes.ts';
import type { MarksInHand, Pen } from './use-marks.ts';

// A press that moves further is a drag.
const clickSlack = 5;
/** A mouse's notch is about twice this, and a touchpad gives many small turns. */
const wheelStep = 50;

interface StageProps {
  box: RefObject<HTMLDivElement | null>;
  viewport: ReturnType<typeof useViewport>;
  marks: MarksInHand;
  classes: string[];
  pen: Pen;
  /** In the page's pixels. Without it, clicks take regions. */
  brushRadius?: number;
  isHidden: boolean;
  /** Grows or shrinks the brush or the latest region. Given where there is one. */
  onGrow?: (steps: number) => void;
}

export function Stage({ box, viewport, marks, classes, pen, brushRadius, isHidden, onGrow }: StageProps) {
  const { canvas, placement, magnification, toFrame, zoomBy, panBy } = viewport;
  const { backdrop, tree, masks, region } = marks;
  const pictureCanvas = useRef<HTMLCanvasElement>(null);
  const marksCanvas = useRef<HTMLCanvasElement>(null);
  const [pointer, setPointer] = useState<Point>();
  const press = useRef<{ at: Point; last: Point; erases: boolean; pans: boolean; points: Point[] }>(undefined);
  const turned = useRef(0);
  const radius = brushRadius && Math.max(0.5, brushRadius / magnification);

  const largestShare = largestShareOf(pen.className);
  const [x, y] = pointer && !radius ? toFrame(...pointer) : [-1, -1];
  // The latest region is left plain to see while the wheel resizes it.
  const isOnRegion = tree && region?.drawn[Math.floor(y) * tree.map.width + Math.floor(x)];
  const pointed = tree && !isOnRegion ? tree.naturalAt(x, y, largestShare) : 0;
  const preview = useMemo(() => (pointed > 0 ? tree?.maskOf(pointed) : undefined), [pointed]);

  useLayoutEffect(() => {
    if (backdrop) paintBackdrop(pictureCanvas.current as HTMLCanvasElement, { size: backdrop, backdrop }, placement);
  }, [backdrop, placement]);
  useLayoutEffect(() => {
    if (!tree) return;
    const colourFor = (name: string) => colourOf(classColour(classes, name));
    const layers: Layer[] = isHidden ? [] : [...masks].map(([name, mask]) => ({ mask, colour: colourFor(name) }));
    if (preview) layers.push({ mask: preview, colour: colourOf('chosen'), isPreview: true });
    const points = press.current?.points ?? (pointer ? [toFrame(...pointer)] : []);
    const colour = (press.current ?? pen).erases ? colourOf('text') : colourFor(pen.className);
    const brush = radius ? { points, radius, colour } : undefined;
    paintMarks(marksCanvas.current as HTMLCanvasElement, { size: tree.map, layers, brush }, placement);
  }, [masks, preview, isHidden, placement, radius, radius && pointer, pen.className, pen.erases]);

  const placeOf = ({ offsetX, offsetY }: MouseEvent): Point => [offsetX, offsetY];
  function onPointerDown(event: PointerEvent): void {
    const at = placeOf(event);
    marksCanvas.current?.setPointerCapture(event.pointerId);
    const erases = pen.erases !== (event.shiftKey || event.button === 2);
    press.current = { at, last: at, erases, pans: event.button === 1, points: [toFrame(...at)] };
    setPointer(at);
  }
  function onPointerMove(event: PointerEvent): void {
    const [at, held] = [placeOf(event), press.current];
    if (held) {
      held.pans ||= !radius && Math.hypot(at[0] - held.at[0], at[1] - held.at[1]) > clickSlack;
      if (held.pans) panBy(at[0] - held.last[0], at[1] - held.last[1]);
      else held.points.push(toFrame(...at));
      held.last = at;
    }
    setPointer(at);
  }
  function onPointerUp(): void {
    const held = press.current;
    press.current = undefined;
    if (!held || held.pans || !tree) return;
    const used = { ...pen, erases: held.erases };
    if (radius) return marks.draw(used, maskOfStroke({ points: held.points, radius }, tree.map));
    const growth = tree.growthFrom(...toFrame(...held.at), largestShare);
    if (growth) marks.click(used, growth);
  }
  function onWheel(event: WheelEvent): void {
    event.preventDefault();
    // With Shift held, as for erasing, browsers turn the wheel sideways.
    const turn = event.deltaY || event.deltaX;
    if (event.ctrlKey || !onGrow) return zoomBy(Math.exp(-turn / 400), { x: event.offsetX, y: event.offsetY });
    turned.current += turn;
    if (Math.abs(turned.current) < wheelStep) return;
    onGrow(-Math.sign(turned.current));
    turned.current = 0;
  }

  const { width, height } = canvas;
  return (
    <div class="stage" ref={box} aria-busy={!tree}>
      <canvas ref={pictureCanvas} width={width} height={height} />
      <canvas
        ref={marksCanvas}
        width={width}
        height={height}
        role="img"
        aria-label="The picture and its marks"
        {...{ onPointerDown, onPointerMove, onPointerUp, onWheel }}
        onPointerCancel={() => (press.current = undefined)}
        onPointerLeave={() => setPointer(undefined)}
        onContextMenu={(event) => event.preventDefault()}
      />
    </div>
  );
}
