import { Activity, ChevronRight, SearchX } from 'lucide-preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { explanation } from '../../../runs/reports/state-words.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import { pageSize, type RunReport } from '../../server/api.ts';
import { dayAndClock, goodsNoun, percent, perSecond } from '../format.ts';
import { useKeys } from '../keys.ts';
import { causeTitle } from '../parts/causes.ts';
import { Awaited, Command, Empty, Steps } from '../parts/notices.tsx';
import { ConditionBadge, ProgressBar } from '../parts/status.tsx';
import { place, scroller } from '../place.ts';
import { usePolled } from '../requests.ts';
import { listOf, type Query, replace, runLink, runPath, useTitle, withQuery } from '../route.ts';
import { EvaluationCard } from './evaluation.tsx';
import { Filters } from './filters.tsx';
import { FrameTable } from './frame-table.tsx';
import { Pages } from './pages.tsx';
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
      {!!run.objects?.objects && !run.examples && (
        <p class="figure">
          <b>{percent(run.objects.rejects, run.objects.objects)}</b> of {counted(run.objects.objects, goodsNoun(run))}{' '}
          rejected
        </p>
      )}
      {rate > 0 && (
        <p class="figure">
          <b>{perSecond(rate)}</b> frames/s
        </p>
      )}
      <ProgressBar {...progress} />
      <Steps {...progress} />
    </section>
  );
}

function Causes({ causes, retryCommand, onChoose }: RunReport & { onChoose: (cause: string) => void }) {
  return (
    <section class="card causes" aria-label="Failures">
      <h2>Frames with no result, by cause</h2>
      {causes.map(({ code, count, example }) => (
        <button key={code} type="button" title={code} onClick={() => onChoose(code)}>
          <b>{causeTitle(code)}</b>
          <span class="number">{counted(count, 'frame')}</span>
          <span class="dim">{example}</span>
        </button>
      ))}
      {retryCommand && <Command text={retryCommand} />}
    </section>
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
  const change = (changes: Query) => replace(runLink(name, { ...query, page: undefined, ...changes }));
  const showList = () => document.querySelector('.list')?.scrollIntoView();
  function turnTo(page: number) {
    if (!report || page < 1 || (page - 1) * pageSize >= report.matches) return;
    change({ page: `${page}` });
    if ((document.querySelector('.list') as HTMLElement).getBoundingClientRect().top < scroller().offsetTop) showList();
  }
  function narrowTo(changes: Query) {
    change(changes);
    showList();
  }
  // The address is ahead of the report, so quick presses add up.
  const step = (pages: number) =>
    turnTo(Math.min(Number(query.page) || 1, Math.ceil((report?.matches ?? 0) / pageSize)) + pages);
  useKeys({ ArrowLeft: () => step(-1), ArrowRight: () => step(1) });
  useTitle(name);
  if (!report) return <Awaited problem={problem} />;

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
      {report.causes.length > 0 && (
        <Causes
          {...report}
          onChoose={(cause) => narrowTo({ cause, status: '', verdict: '', grade: '', rows: 'frames' })}
        />
      )}
      {(grading ?? report.tagKeys.length > 0) && (
        <Totals
          report={report}
          query={query}
          change={(changes) => change({ page: query.page, ...changes })}
          onChoose={(group) => narrowTo({ group })}
        />
      )}
      <section class="card list" aria-label="Frames">
        <Filters report={report} query={query} change={change}>
          {report.matches > 0 && (
            <Pages label="Pages" count={report.matches} size={pageSize} page={report.page} turnTo={turnTo} />
          )}
        </Filters>
        {report.matches > 0 ? (
          <div class="sheet">
            <FrameTable
              run={name}
              list={listOf(query)}
              grading={grading}
              rows={report.rows}
              marked={marked}
              frames={report.frames}
            />
          </div>
        ) : (
          <Empty
            icon={SearchX}
            title={report.progress.counts.listed > 0 ? `No ${report.rows.slice(0, -1)} matches` : 'No frames yet'}
          >
            {report.progress.counts.listed > 0 && (
              <a class="button" href={runLink(name)}>
                Clear the filters
              </a>
            )}
          </Empty>
        )}
        {report.page * pageSize < report.matches && (
          <button type="button" class="onward" onClick={() => turnTo(report.page + 1)}>
            More {report.rows} <ChevronRight />
          </button>
        )}
      </section>
    </div>
  );
}
