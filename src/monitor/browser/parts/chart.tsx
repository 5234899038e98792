import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import Plot from 'uplot';
import { clock, none } from '../format.ts';

export const colourOf = (name: string) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
export const rem = () => Number.parseFloat(getComputedStyle(document.documentElement).fontSize);

export interface Series {
  label: string;
  /** The name of a colour in the style sheet. */
  colour: string;
  values: (number | null)[];
  isFilled?: boolean;
}

export interface ChartProps {
  label: string;
  x: number[];
  /** Times are in milliseconds since 1970. */
  xScale: 'time' | 'linear' | 'log';
  formatX?: (x: number) => string;
  series: Series[];
  formatY: (y: number) => string;
  /** The axis of values reaches at least this far. */
  leastTop: number;
  isWhole?: boolean;
  /** Where to draw an upright line. */
  marker?: number;
  onPick?: (x: number) => void;
}

const wholeSteps = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [power, 2 * power, 5 * power]);
const timeSteps = [1, 2, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400].map((seconds) => seconds * 1000);

function axesOf({ xScale, formatY, isWhole }: ChartProps): Plot.Axis[] {
  const unit = rem();
  // uPlot scales a font to the screen's density only if its size is whole.
  const common = {
    stroke: colourOf('dim'),
    font: `${Math.round(0.76 * unit)}px Inter, sans-serif`,
    ticks: { show: false },
  };
  const across: Record<typeof xScale, Plot.Axis> = {
    time: {
      incrs: timeSteps,
      values: (_, times, _axis, _space, step) => times.map((time) => clock(time).slice(0, step < 60_000 ? 8 : 5)),
    },
    linear: { incrs: wholeSteps },
    log: { filter: (_, counts) => counts.map((count) => (Number.isInteger(Math.log10(count)) ? count : null)) },
  };
  return [
    { ...common, size: 1.6 * unit, gap: 0.4 * unit, space: 4.6 * unit, grid: { show: false }, ...across[xScale] },
    {
      ...common,
      size: (_, labels) => unit * (0.8 + 0.46 * Math.max(2, ...(labels ?? []).map((label) => label.length))),
      gap: 0.4 * unit,
      space: 1.9 * unit,
      grid: { stroke: colourOf('grid'), width: 1 },
      values: (_, values) => values.map((value) => (value === 0 ? '0' : formatY(value))),
      ...(isWhole && { incrs: wholeSteps }),
    },
  ];
}

function seriesOf({ label, colour, isFilled }: Series): Plot.Series {
  const stroke = colourOf(colour);
  // A value between two gaps has no line to show it.
  const lonely = ({ data }: Plot, series: number) => {
    const values = [...(data[series] ?? [])];
    return values.flatMap((value, at) => (value != null && values[at - 1] == null && values[at + 1] == null ? at : []));
  };
  const points = { show: false, filter: lonely, size: rem() / 2.5, fill: stroke };
  return { label, stroke, width: rem() / 8, fill: isFilled ? `${stroke}22` : undefined, points };
}

function drawMarker(plot: Plot, marker?: number): void {
  if (marker === undefined) return;
  const { ctx, bbox } = plot;
  const width = (devicePixelRatio * rem()) / 9;
  ctx.fillStyle = colourOf('text');
  ctx.fillRect(
    Math.min(plot.valToPos(marker, 'x', true), bbox.left + bbox.width) - width / 2,
    bbox.top,
    width,
    bbox.height,
  );
}

export function Chart(props: ChartProps) {
  const { label, x, series, formatX = clock, formatY, marker } = props;
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot>(undefined);
  const latest = useRef(props);
  latest.current = props;
  const [pointed, setPointed] = useState<number | null>();
  const data = (): Plot.AlignedData => [latest.current.x, ...latest.current.series.map(({ values }) => values)];

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    // Built anew at each size, since its lettering follows the page's.
    const observer = new ResizeObserver(() => {
      plot.current?.destroy();
      const options: Plot.Options = {
        width: element.clientWidth,
        height: element.clientHeight,
        ms: 1,
        padding: [0.6 * rem(), 1.5 * rem(), 0, 0],
        legend: { show: false },
        cursor: { y: false, drag: { x: false } },
        scales: {
          x: {
            time: props.xScale === 'time',
            distr: props.xScale === 'log' ? 3 : 1,
            range: (_, min, max) => [min, max > min ? max : min + 1],
          },
          y: { range: (_, min, max) => [Math.min(0, min), Math.max(latest.current.leastTop, max * 1.12)] },
        },
        axes: axesOf(props),
        series: [{}, ...series.map(seriesOf)],
        hooks: {
          setCursor: [({ cursor }) => setPointed(cursor.idx)],
          draw: [(self) => drawMarker(self, latest.current.marker)],
        },
      };
      plot.current = new Plot(options, data(), element);
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.current?.destroy();
    };
  }, []);
  useLayoutEffect(() => plot.current?.setData(data()), [JSON.stringify(data()), marker]);

  const pointedX = x[pointed ?? -1];
  const valueOf = (values: Series['values']) => {
    const value = values[pointed ?? -1];
    return value == null ? none : formatY(value);
  };
  return (
    <div class="chart" role="img" aria-label={label}>
      <div class="plot" ref={box} onClick={() => pointedX !== undefined && props.onPick?.(pointedX)} />
      {pointedX !== undefined && (
        <div class={`reading ${(pointed ?? 0) > x.length / 2 ? 'left' : 'right'}`}>
          <span class="dim">{formatX(pointedX)}</span>
          {series.map(({ label, colour, values }) => (
            <span key={label} class="key" style={{ '--tone': `var(--${colour})` }}>
              {label} <b>{valueOf(values)}</b>
            </span>
          ))}
        </div>
      )}
    </div>
  );
}
