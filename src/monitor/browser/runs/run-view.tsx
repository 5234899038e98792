import { Activity, ChevronLeft, ChevronRight, SearchX } from 'lucide-preact';
import { counted, grouped } from '../../../shared/service/words.ts';
import { pageSize, type RunReport } from '../../server/api.ts';
import { dayAndClock, percent, perSecond } from '../format.ts';
import { useKeys } from '../keys.ts';
import { explanation } from '../line/verdict.tsx';
import { Awaited, Command, Empty } from '../parts/notices.tsx';
import { ConditionBadge, ProgressBar } from '../parts/status.tsx';
import { usePolled } from '../requests.ts';
import { type Query, replace, runLink, runPath, useTitle, withQuery } from '../route.ts';
import { Filters } from './filters.tsx';
import { FrameTable } from './frame-table.tsx';
import { describeRun } from './runs-view.tsx';

function Overview({ run, progress }: RunReport) {
  const { counts, rate, since } = progress;
  const done = counts.listed - counts.pending;
  return (
    <section class="card overview" aria-label="Progress">
      <p class="figure">
        <b>{run.isFeed ? grouped(done) : percent(done, counts.listed)}</b>
        {run.isFeed && `done${since === undefined ? '' : ` since ${dayAndClock(since)}`}.`}{' '}
        {explanation(progress, run.isFeed)}
      </p>
      {rate > 0 && (
        <p class="figure">
          <b>{perSecond(rate)}</b> frames/s
        </p>
      )}
      <ProgressBar counts={counts} />
    </section>
  );
}

function Causes({ causes, retryCommand, run, progress }: RunReport) {
  return (
    <section class="card causes" aria-label="Failures">
      <h2>Frames with no result, by cause</h2>
      {causes.map(({ code, count, example }) => (
        <a key={code} href={runLink(run.name, { cause: code })}>
          <b>{code}</b>
          <span class="number">{counted(count, 'frame')}</span>
          <span class="dim name" title={example}>
            {example}
          </span>
        </a>
      ))}
      {progress.counts.failed + progress.counts.expired > 0 && <Command text={retryCommand} />}
    </section>
  );
}

function Pages({ matches, page, turnTo }: RunReport & { turnTo: (page: number) => void }) {
  const [isFirst, isLast] = [page === 1, page * pageSize >= matches];
  useKeys({ ArrowLeft: () => isFirst || turnTo(page - 1), ArrowRight: () => isLast || turnTo(page + 1) });
  return (
    <nav class="pages" aria-label="Pages">
      <span class="dim" role="status">
        {grouped((page - 1) * pageSize + 1)}–{grouped(Math.min(matches, page * pageSize))} of {grouped(matches)}
      </span>
      <button type="button" aria-label="Previous page" disabled={isFirst} onClick={() => turnTo(page - 1)}>
        <ChevronLeft />
      </button>
      <button type="button" aria-label="Next page" disabled={isLast} onClick={() => turnTo(page + 1)}>
        <ChevronRight />
      </button>
    </nav>
  );
}

// Each change has the server sort the whole run again.
const pauseMsAfter = (report?: RunReport) => (report && report.progress.counts.listed > 10_000 ? 3000 : 600);

export function RunView({ name, query }: { name: string; query: Query }) {
  const { value: report, problem } = usePolled<RunReport>(withQuery(runPath(name), query), pauseMsAfter);
  useTitle(name);
  if (!report) return <Awaited problem={problem} />;

  const change = (changes: Query) => replace(runLink(name, { ...query, page: undefined, ...changes }));
  return (
    <div class="page">
      <header class="title">
        <h1>
          <a href="#/runs">Runs</a> <ChevronRight /> {name} <ConditionBadge condition={report.progress.condition} />
        </h1>
        <p class="dim">{describeRun(report.run)}</p>
        <a class="button" href={withQuery('#/', { run: name })}>
          <Activity /> Over time
        </a>
      </header>
      <Overview {...report} />
      {report.causes.length > 0 && <Causes {...report} />}
      <section class="card sheet" aria-label="Frames">
        <Filters report={report} query={query} change={change}>
          {report.matches > 0 && <Pages {...report} turnTo={(page) => change({ page: `${page}` })} />}
        </Filters>
        {report.matches > 0 ? (
          <FrameTable run={name} frames={report.frames} />
        ) : (
          <Empty icon={SearchX} title={report.progress.counts.listed > 0 ? 'No frame matches' : 'No frames yet'}>
            {report.progress.counts.listed > 0 && (
              <a class="button" href={runLink(name)}>
                Clear the filters
              </a>
            )}
          </Empty>
        )}
      </section>
    </div>
  );
}
