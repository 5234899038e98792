import { useLayoutEffect } from 'preact/hooks';
import { roughly } from '../../../shared/service/words.ts';
import { type LineAddress, type LineReport, rangeMinutes } from '../../server/api.ts';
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

const linkTo = ({ line, folder, run }: LineAddress, minutes?: string) =>
  withQuery('#/', { line, folder, run, minutes });

function Chooser({ lines, runs, query }: Pick<LineReport, 'lines' | 'runs'> & { query: Query }) {
  const shown = linkTo(query, query.minutes);
  // The address may name a line in a way that is not among those offered.
  const isOffered = query.run || lines.some((address) => linkTo(address, query.minutes) === shown);
  const groups = {
    Lines: isOffered ? lines : [query, ...lines],
    Runs: runs.toSorted().map((run): LineAddress => ({ run })),
  };
  return (
    <select aria-label="Line or run" value={shown} onChange={(event) => replace(event.currentTarget.value)}>
      {Object.entries(groups).map(
        ([label, addresses]) =>
          addresses.length > 0 && (
            <optgroup key={label} label={label}>
              {addresses.map((address) => (
                <option key={linkTo(address)} value={linkTo(address, query.minutes)}>
                  {address.line ?? address.folder ?? address.run}
                </option>
              ))}
            </optgroup>
          ),
      )}
    </select>
  );
}

export function LineView({ query, isLost }: { query: Query; isLost: boolean }) {
  const { value, problem, isCurrent } = usePolled<LineReport>(withQuery('line', query), pauseMsAfter);
  const change = (changes: Query) => replace(withQuery('#/', { ...query, ...changes }));
  const address = isCurrent ? value?.line?.address : undefined;
  // The address names the line that is shown, or the view would move to another when this one stops.
  useLayoutEffect(() => {
    if (address && linkTo(query) === '#/') change(address);
    if (address || problem) place.line = address && query;
  }, [Boolean(address), problem, query]);
  useTitle(value?.line ? `${headlineOf(value.line, isLost).title} · ${lineName(value.line.run)}` : 'Line');
  if (!value) return <Awaited problem={problem} />;
  if (!value.line) return <NoRuns {...value} />;

  const { line } = value;
  const { grading, timeline } = line;
  const range = rangeMinutes.find((minutes) => `${minutes}` === query.minutes) ?? rangeMinutes[0];
  return (
    <div class={`line ${grading ? 'graded' : ''}`}>
      <Headline line={line} isLost={isLost}>
        <Chooser {...value} query={query} />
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
      {grading && timeline.verdicts && (
        <Sorting key={`sorting ${line.run.name}`} {...line} grading={grading} verdicts={timeline.verdicts} />
      )}
      <Trends {...line} />
      <LatestFrames key={line.run.name} {...line} />
    </div>
  );
}
