import { useLayoutEffect } from 'preact/hooks';
import { roughly } from '../../../shared/service/words.ts';
import { type LineReport, rangeMinutes } from '../../server/api.ts';
import { Awaited, NoRuns } from '../parts/notices.tsx';
import { place } from '../place.ts';
import { usePolled } from '../requests.ts';
import { type Query, replace, useTitle, withQuery } from '../route.ts';
import { Headline, headlineOf, lineName } from './headline.tsx';
import { isFast, LatestFrames } from './latest-frames.tsx';
import { Sorting } from './sorting.tsx';
import { Trends } from './trends.tsx';

// With the quarter second that a feed takes to write an outcome down, a result shows within a second.
// A fast line has a newer one whenever it is asked.
const pauseMsAfter = (report?: LineReport) => (report?.line && isFast(report.line) ? 850 : 450);

export function LineView({ query, isLost }: { query: Query; isLost: boolean }) {
  const { value, problem, isCurrent } = usePolled<LineReport>(withQuery('line', query), pauseMsAfter);
  const change = (changes: Query) => replace(withQuery('#/', { ...query, ...changes }));
  const run = isCurrent ? value?.line?.run.name : undefined;
  // The address names the line that is shown, or the view would move to another when this one stops.
  useLayoutEffect(() => {
    if (run && !query.run) change({ run });
    if (run || problem) place.line = run ? { ...query, run } : undefined;
  }, [run, problem, query]);
  useTitle(value?.line ? `${headlineOf(value.line, isLost).title} · ${lineName(value.line.run)}` : 'Line');
  if (!value) return <Awaited problem={problem} />;
  if (!value.line) return <NoRuns {...value} />;

  const { line, runs } = value;
  const { grading, timeline } = line;
  const range = rangeMinutes.find((minutes) => `${minutes}` === query.minutes) ?? rangeMinutes[0];
  return (
    <div class={`line ${grading ? 'graded' : ''}`}>
      <Headline line={line} isLost={isLost}>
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
      </Headline>
      <div class="figures">
        {grading && timeline.verdicts && <Sorting {...line} grading={grading} verdicts={timeline.verdicts} />}
        <Trends {...line} />
      </div>
      <LatestFrames key={line.run.name} {...line} />
    </div>
  );
}
