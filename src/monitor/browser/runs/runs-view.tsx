import { grouped } from '../../../shared/service/words.ts';
import type { RunList, RunSummary } from '../../server/api.ts';
import { dayAndClock, none, perSecond, roughly } from '../format.ts';
import { Awaited, NoRuns } from '../parts/notices.tsx';
import { ConditionBadge, ProgressBar } from '../parts/status.tsx';
import { usePolled } from '../requests.ts';
import { runLink, useTitle } from '../route.ts';

export const describeRun = ({ isFeed, method, createdAt }: RunSummary) =>
  createdAt && `${isFeed ? 'Feed' : 'Archive'} · ${method} · started ${dayAndClock(createdAt)}`;

function Figures({ progress, problem }: RunSummary) {
  if (problem || !progress) {
    return (
      <td colSpan={6} class={problem ? 'bad toned' : 'dim'}>
        {problem ?? 'Reading the record…'}
      </td>
    );
  }
  const { condition, counts, rate, secondsLeft, quietFor, since } = progress;
  return (
    <>
      <td>
        <ConditionBadge condition={condition} />
      </td>
      <td class="progress">
        <ProgressBar counts={counts} />
        <small>
          {grouped(counts.listed - counts.pending)} of {grouped(counts.listed)}
          {since !== undefined && ` since ${dayAndClock(since)}`}
        </small>
      </td>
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
                <Figures {...run} />
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
