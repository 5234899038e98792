// Zooming and panning.
import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Region } from '../../../segmentation/types.ts';
import type { Placement, Scene } from './paint.ts';

const margin = 0.96;
const largestPixel = 64;
const revealedShare = 0.85;
// A 4K screen's own pixels would make each redrawing slow, for no gain.
const mostCanvasPixels = 5e6;

/** `zoom` is 1 where the whole frame fits, and the rest is the frame's point in the middle, as shares of its size. */
const whole = { zoom: 1, x: 0.5, y: 0.5 };

/** Any point of the frame can stay where it lies in the whole view, however far the zoom goes, and no more is allowed. */
function settled({ zoom, x, y }: typeof whole) {
  const within = (share: number) => Math.min(1 - 0.5 / zoom, Math.max(0.5 / zoom, share));
  return { zoom, x: within(x), y: within(y) };
}

export type Viewport = ReturnType<typeof useViewport>;

export function useViewport(box: RefObject<HTMLElement | null>, size: Scene['size']) {
  const [canvas, setCanvas] = useState({ width: 0, height: 0, density: 1 });
  const [view, setView] = useState(whole);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const measure = () => {
      const { clientWidth, clientHeight } = element;
      const density = Math.min(devicePixelRatio, Math.sqrt(mostCanvasPixels / (clientWidth * clientHeight)));
      setCanvas({ width: Math.round(clientWidth * density), height: Math.round(clientHeight * density), density });
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  const fit = margin * Math.min(canvas.width / size.width, canvas.height / size.height);
  const placement = useMemo((): Placement => {
    const scale = fit * view.zoom;
    return {
      scale,
      left: canvas.width / 2 - view.x * size.width * scale,
      top: canvas.height / 2 - view.y * size.height * scale,
    };
  }, [canvas, view, size]);

  // Points and distances below are in the page's pixels, from the box's corner.
  return {
    canvas,
    placement,
    isZoomed: view.zoom > 1,
    /** The page's pixels to one of the frame's. */
    magnification: placement.scale / canvas.density,
    toFrame: (x: number, y: number) =>
      [
        (x * canvas.density - placement.left) / placement.scale,
        (y * canvas.density - placement.top) / placement.scale,
      ] as const,
    showWhole: () => setView(whole),
    /** Moves a box of the frame towards the middle, and zooms out as far as it takes to show all of it. */
    reveal: ({ x, y, width, height }: Region['box']) =>
      setView(({ zoom }) =>
        settled({
          zoom: Math.max(1, Math.min(zoom, revealedShare * Math.min(size.width / width, size.height / height))),
          x: (x + width / 2) / size.width,
          y: (y + height / 2) / size.height,
        }),
      ),
    /** The point under `around` stays there. */
    zoomBy: (factor: number, around?: { x: number; y: number }) =>
      setView(({ zoom, x, y }) => {
        const next = Math.max(1, Math.min(zoom * factor, (largestPixel * canvas.density) / fit));
        const shift = (1 / zoom - 1 / next) / fit;
        const [offX, offY] = around
          ? [around.x * canvas.density - canvas.width / 2, around.y * canvas.density - canvas.height / 2]
          : [0, 0];
        return settled({ zoom: next, x: x + (offX * shift) / size.width, y: y + (offY * shift) / size.height });
      }),
    panBy: (right: number, down: number) =>
      setView(({ zoom, x, y }) => {
        const step = canvas.density / (fit * zoom);
        return settled({ zoom, x: x - (right * step) / size.width, y: y - (down * step) / size.height });
      }),
  };
}
