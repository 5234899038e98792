// The axes of a chart.
import type Plot from 'uplot';
import { clock, clockToMinute } from '../format.ts';
import { colourOf } from './colours.ts';

export const rem = () => Number.parseFloat(getComputedStyle(document.documentElement).fontSize);

export interface AxesProps {
  /** Times are in milliseconds since 1970. */
  xScale: 'time' | 'linear' | 'log';
  formatY: (y: number) => string;
  isWhole?: boolean;
  /** It has no axes, only its lines. */
  isBare?: boolean;
}

const wholeSteps = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [power, 2 * power, 5 * power]);
const timeSteps = [1, 2, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400].map((seconds) => seconds * 1000);

/** A time is 8 letters long in one language and 16 in another, so the room for each is measured. */
function timeAxis(font: string, unit: number): Plot.Axis {
  const pen = Object.assign(new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D, { font });
  const widthOf = (label: string) => pen.measureText(label).width;
  return {
    incrs: timeSteps,
    space(_plot, _axis, from, to, width) {
      const forMinutes = widthOf(clockToMinute(to)) + 2 * unit;
      return ((to - from) * forMinutes) / width > 30_000 ? forMinutes : widthOf(clock(to)) + 2 * unit;
    },
    values: (plot, times, _axis, _space, step) =>
      times.map((time) => {
        const label = step < 60_000 ? clock(time) : clockToMinute(time);
        const middle = plot.valToPos(time, 'x') + plot.bbox.left / devicePixelRatio;
        return Math.min(middle, plot.width - middle) < widthOf(label) / 2 ? null : label;
      }),
  };
}

export function axesOf({ xScale, formatY, isWhole, isBare }: AxesProps): Plot.Axis[] {
  if (isBare) return [{ show: false }, { show: false }];
  const unit = rem();
  // uPlot scales a font to the screen's density only if its size is whole.
  const font = `${Math.round(0.76 * unit)}px Inter, sans-serif`;
  const common = { stroke: colourOf('dim'), font, ticks: { show: false } };
  const across: Record<typeof xScale, Plot.Axis> = {
    time: timeAxis(font, unit),
    linear: { incrs: wholeSteps },
    log: { filter: (_, counts) => counts.map((count) => (Number.isInteger(Math.log10(count)) ? count : null)) },
  };
  return [
    { ...common, size: 1.6 * unit, gap: 0.4 * unit, space: 4.6 * unit, grid: { show: false }, ...across[xScale] },
    {
      ...common,
      size: (_, labels) => unit * (0.9 + 0.48 * Math.max(2, ...(labels ?? []).map((label) => label.length))),
      gap: 0.4 * unit,
      space: 1.9 * unit,
      grid: { stroke: colourOf('grid'), width: 1 },
      values: (_, values) => values.map((value) => (value === 0 ? '0' : formatY(value))),
      ...(isWhole && { incrs: wholeSteps }),
    },
  ];
}
