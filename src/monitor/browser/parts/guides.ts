// The lines that a chart draws over its series.
import type Plot from 'uplot';
import { type AxesProps, rem } from './axes.ts';
import { colourOf } from './colours.ts';

export interface Guides extends Pick<AxesProps, 'isBare'> {
  /** Where to draw a level line. */
  limit?: number;
  /** The axis of values takes in this range, and need not start at 0. A dotted line marks `usual`. */
  around?: { least: number; usual: number; most: number };
  /** Where to draw an upright line. */
  marker?: number;
  /** Dotted upright lines, each with its name. */
  events?: { at: number; label: string }[];
}

function drawEvents(plot: Plot, { events = [], isBare }: Guides, width: number): void {
  const { ctx, bbox } = plot;
  const size = Math.round(0.76 * rem() * devicePixelRatio);
  Object.assign(ctx, {
    font: `600 ${size}px Inter, sans-serif`,
    textAlign: 'left',
    textBaseline: 'top',
    lineWidth: 3 * width,
  });
  Object.assign(ctx, { fillStyle: colourOf('text'), strokeStyle: colourOf('card'), lineJoin: 'round' });
  let freeTo = bbox.left + bbox.width;
  for (const { at, label } of events.toReversed()) {
    const x = Math.min(plot.valToPos(at, 'x', true), bbox.left + bbox.width);
    if (x < bbox.left) break;
    for (let y = 0; y < bbox.height; y += 5 * width) ctx.fillRect(x - width / 2, bbox.top + y, width, 3 * width);
    // A name goes left of its line where it must, and is left out where a later one is in the way.
    const length = ctx.measureText(label).width + size / 2;
    const left = x + length < freeTo ? x + size / 2 : Math.max(bbox.left, x - length);
    if (isBare || left + length - size / 2 > freeTo) continue;
    ctx.strokeText(label, left, bbox.top);
    ctx.fillText(label, left, bbox.top);
    freeTo = Math.min(x, left);
  }
}

export function drawGuides(plot: Plot, props: Guides): void {
  const { marker, limit, around } = props;
  const { ctx, bbox } = plot;
  const width = (devicePixelRatio * rem()) / 9;
  if (marker !== undefined) {
    const x = Math.min(plot.valToPos(marker, 'x', true), bbox.left + bbox.width);
    Object.assign(ctx, { fillStyle: colourOf('text') }).fillRect(x - width / 2, bbox.top, width, bbox.height);
  }
  if (limit !== undefined) {
    const y = plot.valToPos(limit, 'y', true);
    Object.assign(ctx, { fillStyle: colourOf('bad') }).fillRect(bbox.left, y - width / 2, bbox.width, width);
  }
  if (around) {
    const y = plot.valToPos(around.usual, 'y', true);
    ctx.fillStyle = colourOf('dim');
    for (let x = 0; x < bbox.width; x += 4 * width) ctx.fillRect(bbox.left + x, y - width / 2, width, width);
  }
  // uPlot takes it that the canvas's font and colours are as it left them.
  ctx.save();
  drawEvents(plot, props, width);
  ctx.restore();
}
