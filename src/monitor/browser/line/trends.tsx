import { grouped, roughly } from '../../../shared/service/words.ts';
import type { Line } from '../../server/api.ts';
import { duration, none, perSecond, score, short } from '../format.ts';
import { Trend } from './trend.tsx';

const axisDuration = (seconds: number) =>
  seconds < 1 ? duration(seconds) : seconds < 300 ? `${short(seconds)} s` : roughly(seconds);

/** How the work goes. Beside verdicts, these are small. */
export function Trends({ progress, recent, timeline, grading }: Line) {
  const { times, arrived, finished, medianLatency, slowLatency, backlog, medianPeakS, lowestPeakS } = timeline;
  const isFinished = progress.condition === 'finished';
  const rates = finished.filter((rate) => rate !== null);
  const meanRate = rates.reduce((sum, rate) => sum + rate / rates.length, 0);
  // An archive is listed all at once, which would dwarf the rate of the work.
  const arrivals = progress.isFeed ? [{ label: 'arriving', colour: 'dim', values: arrived }] : [];
  const common = { x: times, isBare: grading !== undefined };
  return (
    <div class="trends">
      <Trend
        {...common}
        label="Rate"
        figure={perSecond(isFinished ? meanRate : progress.rate)}
        unit={isFinished ? 'frames/s on average' : 'frames/s'}
        series={[...arrivals, { label: 'done', colour: 'chosen', values: finished, isFilled: true }]}
        formatY={short}
        leastTop={1}
      />
      <Trend
        {...common}
        label="Latency"
        figure={recent.medianLatency === undefined ? none : duration(recent.medianLatency)}
        unit="to the result"
        series={[
          { label: '95%', colour: 'dim', values: slowLatency },
          { label: 'median', colour: 'busy', values: medianLatency, isFilled: true },
        ]}
        formatY={axisDuration}
        leastTop={0.1}
      />
      <Trend
        {...common}
        label="Backlog"
        figure={grouped(progress.backlog)}
        unit={progress.backlog > 0 && progress.oldestWait >= 2 ? `oldest ${roughly(progress.oldestWait)}` : 'waiting'}
        series={[{ label: 'frames', colour: 'accent', values: backlog, isFilled: true }]}
        formatY={grouped}
        leastTop={10}
        isWhole
      />
      <Trend
        {...common}
        label="Peak S"
        figure={recent.medianPeakS === undefined ? none : score(recent.medianPeakS)}
        unit="median"
        series={[
          { label: 'lowest', colour: 'dim', values: lowestPeakS },
          { label: 'median', colour: 'violet', values: medianPeakS, isFilled: true },
        ]}
        formatY={short}
        leastTop={1}
      />
    </div>
  );
}
