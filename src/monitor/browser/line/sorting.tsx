// What a line with a model has decided: its reject rate, its grades or scores, and its last reject.
import { counted, grouped } from '../../../shared/service/words.ts';
import type { Grading, Line, VerdictTimeline } from '../../server/api.ts';
import { clockToMinute, goodsNoun, none, percent, percents, short } from '../format.ts';
import { gradeColour, toned } from '../parts/colours.ts';
import { runLink } from '../route.ts';
import { LastReject } from './last-reject.tsx';
import { Trend } from './trend.tsx';

type SortingProps = Line & { grading: Grading; verdicts: VerdictTimeline };

const asPercent = (share: number) => percent(share, 1);

function Grades({ run, timeline, switches, grading, verdicts: { total, grades } }: SortingProps) {
  const series = grades.map(({ shares }, at) => {
    const label = grading.grades[at] as string;
    return { label, colour: gradeColour(grading.grades, label), values: shares };
  });
  const shares = percents(grades.map(({ count }) => count / (total.objects || 1)));
  return (
    <Trend
      label="Grades"
      x={timeline.times}
      events={switches}
      series={series}
      formatY={asPercent}
      leastTop={1}
      isStacked
    >
      <p class="grade-shares">
        {series.slice(0, -1).map(({ label, colour }, at) => (
          <a key={label} href={runLink(run.name, { grade: label })} style={toned(colour)}>
            <b>{total.objects > 0 ? shares[at] : none}</b> <span class="key">{label}</span>
          </a>
        ))}
      </p>
    </Trend>
  );
}

function Scores({ timeline, switches, recent, grading, verdicts }: SortingProps) {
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
      events={switches}
    />
  );
}

/** A line leads with its latest goods, so that a bad lot shows at once. An archive has only the time that is shown. */
function RejectRate({ run, progress, timeline, switches, verdicts }: SortingProps) {
  const { objects, rejects } = verdicts.total;
  const current = progress.isFeed ? progress.rejectRate : undefined;
  const share = objects > 0 ? percent(rejects, objects) : none;
  const inAll = `${grouped(rejects)} of ${counted(objects, goodsNoun(run))} since ${clockToMinute(verdicts.since)}`;
  return (
    <Trend
      label="Reject rate"
      tone={current?.isHigh ? 'bad' : undefined}
      x={timeline.times}
      series={[{ label: 'rejected', colour: 'bad', values: verdicts.rejectShare, isFilled: true }]}
      events={switches}
      formatY={asPercent}
      leastTop={0.1}
      mostTop={1}
    >
      <p class="figure">
        <b>{current ? percent(current.rejects, current.count) : share}</b>{' '}
        {current ? (
          <span>
            {grouped(current.rejects)} of the last {counted(current.count, goodsNoun(run))}
            {objects > current.count && (
              <small>
                {share}, {inAll}
              </small>
            )}
          </span>
        ) : (
          inAll
        )}
      </p>
    </Trend>
  );
}

export function Sorting(props: SortingProps) {
  return (
    <div class="sorting">
      <RejectRate {...props} />
      {props.grading.grades.length > 0 ? <Grades {...props} /> : <Scores {...props} />}
      <LastReject run={props.run.name} latest={props.lastReject} />
    </div>
  );
}
