import type { ComponentChildren } from 'preact';
import { Chart, type ChartProps } from '../parts/chart.tsx';
import { toned } from '../parts/colours.ts';

interface TrendProps extends Omit<ChartProps, 'xScale'> {
  figure?: string;
  unit?: string;
  /** Set where the figure needs attention. */
  tone?: 'warn' | 'bad';
  /** Stands in place of the figure and the key. */
  children?: ComponentChildren;
}

/** A card with a large figure, and its chart over time. */
export function Trend({ figure, unit, tone, children, ...chart }: TrendProps) {
  const hasKey = !children && !chart.isBare && chart.series.length > 1;
  return (
    <section class={`trend card ${chart.isBare ? 'bare' : ''} ${tone ?? ''}`} aria-label={chart.label}>
      <header>
        <h2>{chart.label}</h2>
        {hasKey &&
          chart.series.map(({ label, colour }) => (
            <span key={label} class="key" style={toned(colour)}>
              {label}
            </span>
          ))}
      </header>
      {children ?? (
        <p class="figure">
          <b>{figure}</b> {unit}
        </p>
      )}
      <Chart {...chart} label={`${chart.label} over time`} xScale="time" />
    </section>
  );
}
