import type { ComponentChildren } from 'preact';
import { grouped, roughly } from '../../../shared/service/words.ts';
import type { Progress, RunList, RunSummary } from '../../server/api.ts';
import { dayAndClock, none, percent, perSecond } from '../format.ts';
import { mistakeNames, type Truth } from '../parts/limit-chart.tsx';
import { Awaited, NoRuns } from '../parts/notices.tsx';
import { ConditionBadge, ProgressBar } from '../parts/status.tsx';
import { usePolled } from '../requests.ts';
import { runLink, useTitle } from '../route.ts';

export function describeRun({ progress, lines = [], examples, model, method, createdAt }: RunSummary): string {
  const kind = examples ? `Evaluation on ${examples.join(', ')}` : progress && (progress.isFeed ? 'Feed' : 'Archive');
  const facts = [
    kind,
    ...lines.map((line) => `line ${line}`),
    model ? `model ${model}` : method,
    createdAt && `started ${dayAndClock(createdAt)}`,
  ];
  return facts.filter(Boolean).join(' · ');
}

interface Column {
  title: string;
  cell: (run: RunSummary & { progress: Progress }) => ComponentChildren;
  class?: string;
}

const stateColumn: Column = { title: 'State', cell: ({ progress }) => <ConditionBadge {...progress} /> };

function progressCell({ progress }: { progress: Progress }) {
  const { counts, isListing, since } = progress;
  return (
    <>
      <ProgressBar {...progress} />
      <small>
        {grouped(counts.listed - counts.pending)} of {grouped(counts.listed)}
        {isListing && ' listed so far'}
        {since !== undefined && ` since ${dayAndClock(since)}`}
      </small>
    </>
  );
}

const figure = (title: string, cell: Column['cell']): Column => ({ title, cell, class: 'number' });

const rejectColumn = figure('Reject rate', ({ objects }) =>
  objects?.objects ? percent(objects.rejects, objects.objects) : none,
);
const failedColumn = figure('Failed', ({ progress: { counts } }) => (
  <span class={counts.failed > 0 ? 'bad toned' : 'dim'}>{grouped(counts.failed)}</span>
));

const runColumns: Column[] = [
  stateColumn,
  { title: 'Progress', cell: progressCell, class: 'progress' },
  rejectColumn,
  failedColumn,
  figure('Frames/s', ({ progress: { rate } }) => (rate > 0 ? perSecond(rate) : none)),
  figure('Time left', ({ progress: { secondsLeft } }) => (secondsLeft === undefined ? none : roughly(secondsLeft))),
  figure('Last frame', ({ progress: { quietFor } }) => (
    <span class="dim">{quietFor === undefined ? none : quietFor < 2 ? 'now' : `${roughly(quietFor)} ago`}</span>
  )),
];

const mistakeColumn = (truth: Truth) =>
  figure(mistakeNames[truth].title, ({ mistakes }) => {
    const rate = mistakes?.[truth];
    if (!rate) return none;
    return (
      <>
        {percent(rate.count, rate.of)}{' '}
        <span class="dim">
          {grouped(rate.count)} of {grouped(rate.of)}
        </span>
      </>
    );
  });

const evaluationColumns = [stateColumn, mistakeColumn('sound'), mistakeColumn('faulty'), failedColumn];

function RunTable({ heading, runs, columns }: { heading: string; runs: RunSummary[]; columns: Column[] }) {
  if (runs.length === 0) return null;
  function cells({ progress, problem, ...run }: RunSummary) {
    if (problem || !progress) {
      return (
        <td colSpan={columns.length} class={problem ? 'bad toned' : 'dim'}>
          {problem ?? 'Reading the record…'}
        </td>
      );
    }
    return columns.map((column) => (
      <td key={column.title} class={column.class} data-label={column.title}>
        {column.cell({ ...run, progress })}
      </td>
    ));
  }
  return (
    <div class="card sheet">
      <table class="runs stacked">
        <thead>
          <tr>
            <th>{heading}</th>
            {columns.map((column) => (
              <th key={column.title} class={column.class}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => (
            <tr key={run.name}>
              <td>
                <a class="row-link" href={runLink(run.name)}>
                  {run.name}
                </a>
                <small>{describeRun(run)}</small>
              </td>
              {cells(run)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function RunsView() {
  const { value, problem } = usePolled<RunList>('runs', () => 1000);
  useTitle('Runs');
  if (!value) return <Awaited problem={problem} />;
  if (value.runs.length === 0) return <NoRuns {...value} />;
  const [runs, evaluations] = [
    value.runs.filter(({ examples }) => !examples),
    value.runs.filter(({ examples }) => examples),
  ];
  const hasVerdicts = runs.some(({ objects }) => objects);
  return (
    <div class="page">
      <header class="title">
        <h1>Runs</h1>
        <p class="dim">{value.store}</p>
      </header>
      <RunTable
        heading="Run"
        runs={runs}
        columns={runColumns.filter((column) => hasVerdicts || column !== rejectColumn)}
      />
      <RunTable heading="Evaluation" runs={evaluations} columns={evaluationColumns} />
    </div>
  );
}
