// What a line with a model has decided: its reject rate, its grades or scores, and its last reject.
import { CircleCheck } from 'lucide-preact';
import { counted, grouped } from '../../../shared/service/words.ts';
import type { Grading, Line, VerdictTimeline } from '../../server/api.ts';
import { clock, clockToMinute, none, percent, short } from '../format.ts';
import { gradeColour, toned } from '../parts/colours.ts';
import { runLink } from '../route.ts';
import { Tile } from './tile.tsx';
import { Trend } from './trend.tsx';

type SortingProps = Line & { grading: Grading; verdicts: VerdictTimeline };

const asPercent = (share: number) => percent(share, 1);

function Grades({ run, timeline, grading, verdicts: { total, grades } }: SortingProps) {
  const series = grades.map(({ count, shares }, at) => {
    const label = grading.grades[at] as string;
    return { label, colour: gradeColour(grading.grades, label), values: shares, count };
  });
  return (
    <Trend label="Grades" x={timeline.times} series={series} formatY={asPercent} leastTop={1} isStacked>
      <p class="grade-shares">
        {series.slice(0, -1).map(({ label, colour, count }) => (
          <a key={label} href={runLink(run.name, { grade: label })} style={toned(colour)}>
            <b>{total.objects > 0 ? percent(count, total.objects) : none}</b> <span class="key">{label}</span>
          </a>
        ))}
      </p>
    </Trend>
  );
}

function Scores({ timeline, recent, grading, verdicts }: SortingProps) {
  return (
    <Trend
      label="Score"
      figure={recent.medianScore?.toFixed(2) ?? none}
      unit={`median; over ${grading.scoreLimit} rejects`}
      x={timeline.times}
      series={[
        { label: 'highest', colour: 'dim', values: verdicts.highScore },
        { label: 'median', colour: 'busy', values: verdicts.medianScore, isFilled: true },
      ]}
      formatY={short}
      leastTop={1.2 * grading.scoreLimit}
      limit={grading.scoreLimit}
    />
  );
}

export function Sorting(props: SortingProps) {
  const { run, timeline, lastReject, grading, verdicts } = props;
  const { objects, rejects } = verdicts.total;
  return (
    <div class="sorting">
      <Trend
        label="Reject rate"
        figure={objects > 0 ? percent(rejects, objects) : none}
        unit={`${grouped(rejects)} of ${counted(objects, 'object')} since ${clockToMinute(verdicts.since)}`}
        x={timeline.times}
        series={[{ label: 'rejected', colour: 'bad', values: verdicts.rejectShare, isFilled: true }]}
        formatY={asPercent}
        leastTop={0.1}
        mostTop={1}
      />
      {grading.grades.length > 0 ? <Grades {...props} /> : <Scores {...props} />}
      <section class="last-reject" aria-label="Last reject">
        {lastReject?.outcome ? (
          <Tile run={run.name} frame={lastReject} banner={`Last reject, ${clock(lastReject.outcome.finishedAt)}`} />
        ) : (
          <p class="card hint">
            <CircleCheck /> No reject yet
          </p>
        )}
      </section>
    </div>
  );
}
