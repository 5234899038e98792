import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import Plot from 'uplot';
import { clock, none } from '../format.ts';
import { type AxesProps, axesOf, rem } from './axes.ts';
import { colourOf, toned } from './colours.ts';
import { drawGuides, type Guides } from './guides.ts';

interface Series {
  label: string;
  /** The name of a colour in the style sheet. */
  colour: string;
  values: (number | null)[];
  isFilled?: boolean;
}

export interface ChartProps extends AxesProps, Guides {
  label: string;
  x: number[];
  formatX?: (x: number) => string;
  series: Series[];
  /** The axis of values reaches at least this far. */
  leastTop?: number;
  mostTop?: number;
  /** The series are shares of a whole, and lie on one another with the last at the bottom. */
  isStacked?: boolean;
  onPick?: (x: number) => void;
}

function dataOf({ x, series, isStacked }: ChartProps): Plot.AlignedData {
  const stacked = (from: number) =>
    x.map((_, at) =>
      series
        .slice(from)
        .reduce<number | null>((sum, { values }) => (values[at] == null ? sum : (sum ?? 0) + values[at]), null),
    );
  return [x, ...series.map(({ values }, place) => (isStacked ? stacked(place) : values))];
}

function seriesOf({ label, colour, isFilled }: Series, isStacked?: boolean): Plot.Series {
  const stroke = colourOf(colour);
  // A value between two gaps has no line to show it.
  const lonely = ({ data }: Plot, series: number) => {
    const values = [...(data[series] ?? [])];
    return values.flatMap((value, at) => (value != null && values[at - 1] == null && values[at + 1] == null ? at : []));
  };
  const points = { show: false, filter: lonely, size: rem() / 2.5, fill: stroke };
  if (isStacked) return { label, stroke, width: 0, fill: stroke, points };
  return { label, stroke, width: rem() / 8, fill: isFilled ? `${stroke}22` : undefined, points };
}

function rangeOf(props: ChartProps, lowest: number, highest: number): [number, number] {
  const { leastTop = 0, mostTop = Number.POSITIVE_INFINITY, isStacked, around } = props;
  if (around) return [Math.min(around.least, lowest ?? around.least), Math.max(around.most, highest)];
  return [Math.min(0, lowest), isStacked ? leastTop : Math.min(mostTop, Math.max(leastTop, highest * 1.12))];
}

export function Chart(props: ChartProps) {
  const { label, x, series, formatX = clock, formatY, marker } = props;
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot>(undefined);
  const latest = useRef(props);
  latest.current = props;
  const [pointed, setPointed] = useState<number | null>();

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    // Built anew at each size, since its lettering follows the page's.
    const observer = new ResizeObserver(() => {
      plot.current?.destroy();
      const options: Plot.Options = {
        width: element.clientWidth,
        height: element.clientHeight,
        ms: 1,
        padding: props.isBare ? [2, 0, 2, 0] : [0.6 * rem(), 1.5 * rem(), 0, 0],
        legend: { show: false },
        cursor: { y: false, drag: { x: false } },
        scales: {
          x: {
            time: props.xScale === 'time',
            distr: props.xScale === 'log' ? 3 : 1,
            range: (_, min, max) => [min, max > min ? max : min + 1],
          },
          y: { range: (_, min, max) => rangeOf(latest.current, min, max) },
        },
        axes: axesOf(props),
        series: [{}, ...series.map((each) => seriesOf(each, props.isStacked))],
        hooks: {
          setCursor: [({ cursor }) => setPointed(cursor.idx)],
          draw: [(self) => drawGuides(self, latest.current)],
        },
      };
      plot.current = new Plot(options, dataOf(latest.current), element);
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.current?.destroy();
      plot.current = undefined;
    };
  }, [JSON.stringify(series.map((each) => each.label)), props.isBare]);
  const data = dataOf(props);
  useLayoutEffect(() => plot.current?.setData(data), [JSON.stringify(data), marker, props.events?.length]);

  const eventNames = (props.events ?? [])
    .filter(({ at }) => at >= (x[0] ?? 0))
    .map((event) => `${event.label} from ${formatX(event.at)}`);
  const pointedX = x[pointed ?? -1];
  const valueOf = (values: Series['values']) => {
    const value = values[pointed ?? -1];
    return value == null ? none : formatY(value);
  };
  return (
    <div class="chart" role="img" aria-label={[label, ...eventNames].join('; ')}>
      <div class="plot" ref={box} onClick={() => pointedX !== undefined && props.onPick?.(pointedX)} />
      {pointedX !== undefined && (
        <div class={`reading ${(pointed ?? 0) > x.length / 2 ? 'left' : 'right'}`}>
          <span class="dim">{formatX(pointedX)}</span>
          {series.map(({ label, colour, values }) => (
            <span key={label} class="key" style={toned(colour)}>
              {label} <b>{valueOf(values)}</b>
            </span>
          ))}
        </div>
      )}
    </div>
  );
}
