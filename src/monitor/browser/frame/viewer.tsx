import { Maximize, Minus, Plus } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Region } from '../../../segmentation/types.ts';
import { useKeys } from '../keys.ts';
import { labelAt, paintBackdrop, paintRegions, type Scene } from './paint.ts';
import { useViewport, type Viewport } from './viewport.ts';

const zoomStep = 1.5;
const panStep = 80;
// A press that moves further is a drag.
const clickSlack = 5;

interface ViewerProps {
  scene: Scene;
  /** Told the label under the pointer, or 0. */
  onPoint: (label: number) => void;
  /** Told the label that was clicked or tapped, or 0. */
  onChoose: (label: number) => void;
  /** Comes into view whenever it changes. */
  revealed?: { box: Region['box'] };
  /** Follows the pointer. */
  tip?: ComponentChildren;
  /** Further buttons. */
  tools: ComponentChildren;
  children?: ComponentChildren;
}

/** The buttons and the keys that zoom and move. */
export function ZoomControls({ viewport: { magnification, showWhole, zoomBy, panBy } }: { viewport: Viewport }) {
  useKeys({
    '+': () => zoomBy(zoomStep),
    '=': () => zoomBy(zoomStep),
    '-': () => zoomBy(1 / zoomStep),
    '0': showWhole,
    'Shift+ArrowLeft': () => panBy(panStep, 0),
    'Shift+ArrowRight': () => panBy(-panStep, 0),
    'Shift+ArrowUp': () => panBy(0, panStep),
    'Shift+ArrowDown': () => panBy(0, -panStep),
  });
  return (
    <div class="choices" role="group" aria-label="Zoom">
      <button type="button" aria-label="Zoom out" title="Zoom out (−)" onClick={() => zoomBy(1 / zoomStep)}>
        <Minus />
      </button>
      <output aria-label="Magnification">{Math.round(100 * magnification)}%</output>
      <button type="button" aria-label="Zoom in" title="Zoom in (+)" onClick={() => zoomBy(zoomStep)}>
        <Plus />
      </button>
      <button type="button" aria-label="Fit" title="Show the whole frame (0)" onClick={showWhole}>
        <Maximize />
      </button>
    </div>
  );
}

export function Viewer({ scene, revealed, onPoint, onChoose, tip, tools, children }: ViewerProps) {
  const box = useRef<HTMLDivElement>(null);
  const backdrop = useRef<HTMLCanvasElement>(null);
  const regions = useRef<HTMLCanvasElement>(null);
  const viewport = useViewport(box, scene.size);
  const { canvas, placement, isZoomed, toFrame, reveal, zoomBy, panBy } = viewport;
  const pressedAt = useRef({ x: 0, y: 0 });
  const [pointer, setPointer] = useState<{ x: number; y: number }>();

  useLayoutEffect(
    () => paintBackdrop(backdrop.current as HTMLCanvasElement, scene, placement),
    [scene.backdrop, placement],
  );
  useLayoutEffect(
    () => paintRegions(regions.current as HTMLCanvasElement, scene, placement),
    [scene.partition, scene.marks, scene.chosen, scene.chosenObject, placement],
  );
  useLayoutEffect(() => {
    if (!revealed) return;
    reveal(revealed.box);
    box.current?.scrollIntoView({ block: 'nearest' });
  }, [revealed]);
  const pointed = pointer ? labelAt(scene, ...toFrame(pointer.x, pointer.y)) : 0;
  useLayoutEffect(() => onPoint(pointed), [pointed, scene.partition]);

  const placeOf = ({ offsetX, offsetY }: MouseEvent) => ({ x: offsetX, y: offsetY });
  function onPointerMove(event: PointerEvent) {
    if (event.buttons === 1 && pointer) panBy(event.offsetX - pointer.x, event.offsetY - pointer.y);
    setPointer(placeOf(event));
  }
  function onClick(event: MouseEvent) {
    const { x, y } = placeOf(event);
    if (Math.hypot(x - pressedAt.current.x, y - pressedAt.current.y) < clickSlack)
      onChoose(labelAt(scene, ...toFrame(x, y)));
  }
  function onWheel(event: WheelEvent) {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), placeOf(event));
  }
  const { width, height } = canvas;
  return (
    <div class="viewer card">
      <div class="toolbar">
        {tools}
        <ZoomControls viewport={viewport} />
      </div>
      {children}
      <div class={`stage ${isZoomed ? 'zoomed' : ''}`} ref={box}>
        <canvas ref={backdrop} width={width} height={height} class="backdrop" />
        <canvas
          ref={regions}
          width={width}
          height={height}
          role="img"
          aria-label="The frame and its regions"
          onPointerDown={(event) => {
            event.currentTarget.setPointerCapture(event.pointerId);
            pressedAt.current = placeOf(event);
            setPointer(pressedAt.current);
          }}
          onClick={onClick}
          onPointerMove={onPointerMove}
          onPointerLeave={({ pointerType }) => pointerType !== 'touch' && setPointer(undefined)}
          onDblClick={(event) => zoomBy(2, placeOf(event))}
          onWheel={onWheel}
        />
        {pointer && pointed > 0 && tip && (
          <div
            class={`tip ${pointer.x * canvas.density > width * 0.7 ? 'left' : ''}`}
            style={{ left: `${pointer.x}px`, top: `${pointer.y}px` }}
          >
            {tip}
          </div>
        )}
      </div>
    </div>
  );
}
