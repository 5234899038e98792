import { type LineReport, rangeMinutes } from '../../server/api.ts';
import { roughly } from '../format.ts';
import { Awaited, NoRuns } from '../parts/notices.tsx';
import { conditions } from '../parts/status.tsx';
import { usePolled } from '../requests.ts';
import { type Query, replace, useTitle, withQuery } from '../route.ts';
import { isFast, LatestFrames } from './latest-frames.tsx';
import { Trends } from './trends.tsx';
import { Verdict } from './verdict.tsx';

// With the quarter second that a feed takes to write an outcome down, a result shows within a second.
// A fast line has a newer one whenever it is asked.
const pauseMsAfter = (report?: LineReport) => (report?.line && isFast(report.line) ? 850 : 450);

export function LineView({ query, isLost }: { query: Query; isLost: boolean }) {
  const { value, problem } = usePolled<LineReport>(withQuery('line', query), pauseMsAfter);
  useTitle(value?.line && !isLost ? conditions[value.line.progress.condition].title : 'Line');
  if (!value) return <Awaited problem={problem} />;
  if (!value.line) return <NoRuns {...value} />;

  const { line, runs } = value;
  const change = (changes: Query) => replace(withQuery('#/', { ...query, ...changes }));
  const range = rangeMinutes.find((minutes) => `${minutes}` === query.minutes) ?? rangeMinutes[0];
  return (
    <div class="line">
      <Verdict line={line} isLost={isLost}>
        <select aria-label="Run" value={line.run.name} onChange={(event) => change({ run: event.currentTarget.value })}>
          {runs.toSorted().map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <div class="choices" role="group" aria-label="Time shown">
          {rangeMinutes.map((minutes) => (
            <button
              key={minutes}
              type="button"
              aria-pressed={minutes === range}
              onClick={() => change({ minutes: `${minutes}` })}
            >
              {minutes < 60 ? roughly(minutes * 60) : `${minutes / 60} h`}
            </button>
          ))}
        </div>
      </Verdict>
      <Trends {...line} />
      <LatestFrames key={line.run.name} {...line} />
    </div>
  );
}
