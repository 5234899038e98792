import { grouped } from '../../../shared/service/words.ts';
import type { Line } from '../../server/api.ts';
import { duration, none, perSecond, roughly, score, short } from '../format.ts';
import { Chart, type ChartProps } from '../parts/chart.tsx';

interface TrendProps extends Omit<ChartProps, 'xScale'> {
  figure: string;
  unit: string;
}

function Trend({ figure, unit, ...chart }: TrendProps) {
  return (
    <section class="trend card" aria-label={chart.label}>
      <header>
        <h2>{chart.label}</h2>
        {chart.series.map(({ label, colour }) => (
          <span key={label} class="key" style={{ '--tone': `var(--${colour})` }}>
            {label}
          </span>
        ))}
      </header>
      <p class="figure">
        <b>{figure}</b> {unit}
      </p>
      <Chart {...chart} label={`${chart.label} over time`} xScale="time" />
    </section>
  );
}

const axisDuration = (seconds: number) =>
  seconds < 1 ? duration(seconds) : seconds < 300 ? `${short(seconds)} s` : roughly(seconds);

export function Trends({ run, progress, recent, timeline }: Line) {
  const { times, arrived, finished, medianLatency, slowLatency, backlog, medianS, lowestS } = timeline;
  const { pending } = progress.counts;
  const isFinished = progress.condition === 'finished';
  const rates = finished.filter((rate) => rate !== null);
  const meanRate = rates.reduce((sum, rate) => sum + rate / rates.length, 0);
  // An archive is listed all at once, which would dwarf the rate of the work.
  const arrivals = run.isFeed ? [{ label: 'arriving', colour: 'dim', values: arrived }] : [];
  return (
    <div class="trends" key={run.name}>
      <Trend
        label="Rate"
        figure={perSecond(isFinished ? meanRate : progress.rate)}
        unit={isFinished ? 'frames/s on average' : 'frames/s'}
        x={times}
        series={[...arrivals, { label: 'done', colour: 'good', values: finished, isFilled: true }]}
        formatY={short}
        leastTop={1}
      />
      <Trend
        label="Latency"
        figure={recent.medianLatency === undefined ? none : duration(recent.medianLatency)}
        unit="to the result"
        x={times}
        series={[
          { label: '95%', colour: 'dim', values: slowLatency },
          { label: 'median', colour: 'busy', values: medianLatency, isFilled: true },
        ]}
        formatY={axisDuration}
        leastTop={0.1}
      />
      <Trend
        label="Backlog"
        figure={grouped(pending)}
        unit={pending > 0 && progress.oldestWait >= 2 ? `oldest ${roughly(progress.oldestWait)}` : 'waiting'}
        x={times}
        series={[{ label: 'frames', colour: 'accent', values: backlog, isFilled: true }]}
        formatY={grouped}
        leastTop={10}
        isWhole
      />
      <Trend
        label="Criterion S"
        figure={recent.medianS === undefined ? none : score(recent.medianS)}
        unit="median"
        x={times}
        series={[
          { label: 'lowest', colour: 'dim', values: lowestS },
          { label: 'median', colour: 'violet', values: medianS, isFilled: true },
        ]}
        formatY={short}
        leastTop={1}
      />
    </div>
  );
}
