import { grouped, roughly } from '../../../shared/service/words.ts';
import type { RunList, RunSummary } from '../../server/api.ts';
import { dayAndClock, none, percent, perSecond } from '../format.ts';
import { Awaited, NoRuns } from '../parts/notices.tsx';
import { ConditionBadge, ProgressBar } from '../parts/status.tsx';
import { usePolled } from '../requests.ts';
import { runLink, useTitle } from '../route.ts';

export function describeRun({ progress, lines = [], method, createdAt }: RunSummary): string {
  const kind = progress && (progress.isFeed ? 'Feed' : 'Archive');
  const facts = [
    kind,
    ...lines.map((line) => `line ${line}`),
    method,
    createdAt && `started ${dayAndClock(createdAt)}`,
  ];
  return facts.filter(Boolean).join(' · ');
}

function Figures({ progress, objects, problem, hasVerdicts }: RunSummary & { hasVerdicts: boolean }) {
  if (problem || !progress) {
    return (
      <td colSpan={hasVerdicts ? 7 : 6} class={problem ? 'bad toned' : 'dim'}>
        {problem ?? 'Reading the record…'}
      </td>
    );
  }
  const { counts, isListing, rate, secondsLeft, quietFor, since } = progress;
  return (
    <>
      <td>
        <ConditionBadge {...progress} />
      </td>
      <td class="progress">
        <ProgressBar {...progress} />
        <small>
          {grouped(counts.listed - counts.pending)} of {grouped(counts.listed)}
          {isListing && ' listed so far'}
          {since !== undefined && ` since ${dayAndClock(since)}`}
        </small>
      </td>
      {hasVerdicts && <td class="number">{objects?.objects ? percent(objects.rejects, objects.objects) : none}</td>}
      <td class={`number ${counts.failed > 0 ? 'bad toned' : 'dim'}`}>{grouped(counts.failed)}</td>
      <td class="number">{rate > 0 ? perSecond(rate) : none}</td>
      <td class="number">{secondsLeft === undefined ? none : roughly(secondsLeft)}</td>
      <td class="number dim">{quietFor === undefined ? none : quietFor < 2 ? 'now' : `${roughly(quietFor)} ago`}</td>
    </>
  );
}

export function RunsView() {
  const { value, problem } = usePolled<RunList>('runs', () => 1000);
  useTitle('Runs');
  if (!value) return <Awaited problem={problem} />;
  if (value.runs.length === 0) return <NoRuns {...value} />;
  const hasVerdicts = value.runs.some(({ objects }) => objects);
  return (
    <div class="page">
      <header class="title">
        <h1>Runs</h1>
        <p class="dim">{value.store}</p>
      </header>
      <div class="card sheet">
        <table class="runs">
          <thead>
            <tr>
              <th>Run</th>
              <th>State</th>
              <th>Progress</th>
              {hasVerdicts && <th class="number">Reject rate</th>}
              <th class="number">Failed</th>
              <th class="number">Frames/s</th>
              <th class="number">Time left</th>
              <th class="number">Last frame</th>
            </tr>
          </thead>
          <tbody>
            {value.runs.map((run) => (
              <tr key={run.name}>
                <td>
                  <a class="row-link" href={runLink(run.name)}>
                    {run.name}
                  </a>
                  <small>{describeRun(run)}</small>
                </td>
                <Figures {...run} hasVerdicts={hasVerdicts} />
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
