import { cameraBounds, cameraFigures } from '../../../shared/contracts/camera.ts';
import { grouped, roughly } from '../../../shared/service/words.ts';
import type { Line } from '../../server/api.ts';
import { duration, none, perSecond, score, short } from '../format.ts';
import { Trend } from './trend.tsx';

const axisDuration = (seconds: number) =>
  seconds < 1 ? duration(seconds) : seconds < 300 ? `${short(seconds)} s` : roughly(seconds);

const asPercent = (ratio: number) => `${Math.round(100 * ratio)}%`;

/** Each of the camera's figures against what the model was taught on. */
function CameraTrends({ recent, timeline, switches }: Line) {
  return cameraFigures.map((figure) => {
    const { words, least, most } = cameraBounds[figure];
    const ratio = recent.camera?.[figure];
    const label = words.replace(/^./, (letter) => letter.toUpperCase());
    return (
      <Trend
        key={figure}
        label={label}
        figure={ratio === undefined ? none : asPercent(ratio)}
        unit="of the taught"
        tone={ratio !== undefined && (ratio < least || ratio > most) ? 'warn' : undefined}
        x={timeline.times}
        series={[{ label, colour: 'text', values: timeline.camera?.[figure] ?? [] }]}
        around={{ least: Math.max(least, 2 - most), usual: 1, most: Math.min(most, 2 - least) }}
        events={switches}
        formatY={asPercent}
        isBare
      />
    );
  });
}

/** How the work goes, and the camera. Beside verdicts, these are small. */
export function Trends(line: Line) {
  const { progress, recent, timeline, grading, switches } = line;
  const { times, arrived, finished, medianLatency, slowLatency, backlog, medianPeakS, lowestPeakS } = timeline;
  const isFinished = progress.condition === 'finished';
  const rates = finished.filter((rate) => rate !== null);
  const meanRate = rates.reduce((sum, rate) => sum + rate / rates.length, 0);
  // An archive is listed all at once, which would dwarf the rate of the work.
  const arrivals = progress.isFeed ? [{ label: 'arriving', colour: 'dim', values: arrived }] : [];
  const common = { x: times, events: switches, isBare: grading !== undefined };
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
      {timeline.camera && <CameraTrends {...line} />}
    </div>
  );
}
