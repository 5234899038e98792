import { Activity, ChevronLeft, ChevronRight, SearchX } from 'lucide-preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { explanation } from '../../../runs/reports/state-words.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import { pageSize, type RunReport } from '../../server/api.ts';
import { dayAndClock, percent, perSecond } from '../format.ts';
import { useKeys } from '../keys.ts';
import { Awaited, Command, Empty, Steps } from '../parts/notices.tsx';
import { ConditionBadge, ProgressBar } from '../parts/status.tsx';
import { place, scroller } from '../place.ts';
import { usePolled } from '../requests.ts';
import { listOf, type Query, replace, runLink, runPath, useTitle, withQuery } from '../route.ts';
import { EvaluationCard } from './evaluation.tsx';
import { Filters } from './filters.tsx';
import { FrameTable } from './frame-table.tsx';
import { describeRun } from './runs-view.tsx';
import { Totals } from './totals.tsx';

function Overview({ run, progress }: RunReport) {
  const { counts, rate, since, isFeed, isListing } = progress;
  const done = counts.listed - counts.pending;
  return (
    <section class="card overview" aria-label="Progress">
      <p class="figure">
        {counts.listed > 0 && <b>{isFeed || isListing ? grouped(done) : percent(done, counts.listed)}</b>}
        {counts.listed > 0 && `done${since === undefined ? '' : ` since ${dayAndClock(since)}`}.`}{' '}
        {explanation(progress)}
      </p>
      {!!run.objects?.objects && (
        <p class="figure">
          <b>{percent(run.objects.rejects, run.objects.objects)}</b> of {counted(run.objects.objects, 'object')}{' '}
          rejected
        </p>
      )}
      {rate > 0 && (
        <p class="figure">
          <b>{perSecond(rate)}</b> frames/s
        </p>
      )}
      <ProgressBar {...progress} />
      <Steps steps={progress.steps} />
    </section>
  );
}

function Causes({ causes, retryCommand, run }: RunReport) {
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
      {retryCommand && <Command text={retryCommand} />}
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

/** On the way back from a frame, its page is shown as it was scrolled, or else with that frame in sight. */
function useReport(name: string, query: Query) {
  const [marked] = useState(place.frame?.list === runLink(name, listOf(query)) ? place.frame.id : undefined);
  const [at, setAt] = useState(marked);
  const { value: report, problem } = usePolled<RunReport>(withQuery(runPath(name), { ...query, at }), pauseMsAfter);
  useLayoutEffect(() => {
    if (!at || !report) return;
    scroller().scrollTo(0, place.scrollTop ?? 0);
    document.querySelector('tr[aria-current]')?.scrollIntoView({ block: 'nearest' });
    place.frame = place.scrollTop = undefined;
    replace(runLink(name, { ...query, page: report.page > 1 ? `${report.page}` : undefined }));
    setAt(undefined);
  }, [at, Boolean(report)]);
  return { report, problem, marked };
}

export function RunView({ name, query }: { name: string; query: Query }) {
  const { report, problem, marked } = useReport(name, query);
  useTitle(name);
  if (!report) return <Awaited problem={problem} />;

  const change = (changes: Query) => replace(runLink(name, { ...query, page: undefined, ...changes }));
  function turnTo(page: number) {
    change({ page: `${page}` });
    const list = document.querySelector('.list') as HTMLElement;
    if (list.getBoundingClientRect().top < scroller().offsetTop) list.scrollIntoView();
  }
  const { evaluation, grading } = report;
  return (
    <div class="page">
      <header class="title">
        <h1>
          <a href="#/runs">Runs</a> <ChevronRight /> {name} <ConditionBadge {...report.progress} />
        </h1>
        <p class="dim">{describeRun({ ...report.run, progress: report.progress })}</p>
        <a class="button" href={withQuery('#/', { run: name })}>
          <Activity /> Over time
        </a>
      </header>
      <Overview {...report} />
      {evaluation && grading && <EvaluationCard run={name} evaluation={evaluation} grading={grading} />}
      {report.causes.length > 0 && <Causes {...report} />}
      {(grading ?? report.tagKeys.length > 0) && (
        <Totals report={report} change={(by) => change({ page: query.page, ...by })} />
      )}
      <section class="card list" aria-label="Frames">
        <Filters report={report} query={query} change={change}>
          {report.matches > 0 && <Pages {...report} turnTo={turnTo} />}
        </Filters>
        {report.matches > 0 ? (
          <div class="sheet">
            <FrameTable
              run={name}
              list={listOf(query)}
              hasVerdicts={Boolean(grading)}
              marked={marked}
              frames={report.frames}
            />
          </div>
        ) : (
          <Empty icon={SearchX} title={report.progress.counts.listed > 0 ? 'No frame matches' : 'No frames yet'}>
            {report.progress.counts.listed > 0 && (
              <a class="button" href={runLink(name)}>
                Clear the filters
              </a>
            )}
          </Empty>
        )}
        {report.page * pageSize < report.matches && (
          <button type="button" class="onward" onClick={() => turnTo(report.page + 1)}>
            More frames <ChevronRight />
          </button>
        )}
      </section>
    </div>
  );
}
