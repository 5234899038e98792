import { ChevronLeft, ChevronRight, FileWarning, Hourglass } from 'lucide-preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { errorOf } from '../../../shared/contracts/result.ts';
import { counted } from '../../../shared/service/words.ts';
import type { FrameReport, Neighbours } from '../../server/api.ts';
import { dayAndClock } from '../format.ts';
import { useKeys } from '../keys.ts';
import { Awaited, Empty } from '../parts/notices.tsx';
import { StatusBadge, statuses, TagList, VerdictBadge } from '../parts/status.tsx';
import { place } from '../place.ts';
import { usePolled } from '../requests.ts';
import { frameLink, framePath, listOf, type Query, replace, runLink, useTitle, withQuery } from '../route.ts';
import type { Switches } from './inks.ts';
import { Inspector } from './inspector.tsx';

interface FrameViewProps {
  run: string;
  id: string;
  /** The list that it was opened from. */
  query: Query;
}

function factsOf({ frame, outcome, result }: FrameReport): string {
  const facts = [
    result && `${result.width} × ${result.height}, ${counted(result.bands, 'band')}`,
    result?.parameters?.method,
    dayAndClock(outcome?.finishedAt ?? frame.receivedAt),
    frame.input,
  ];
  return facts.filter(Boolean).join(' · ');
}

function NoResult({ outcome }: FrameReport) {
  const error = errorOf(outcome);
  return (
    <div class="card">
      {error ? (
        <Empty icon={FileWarning} title={`No result: ${error.code}`}>
          <p>{error.message}</p>
        </Empty>
      ) : (
        <Empty icon={Hourglass} title="Not segmented yet">
          <p>{statuses.pending.meaning} Its picture appears here by itself.</p>
        </Empty>
      )}
    </div>
  );
}

/** Previous and Next, by button and by key. At either end of its list, it waits for more frames. */
function Steps({ run, id, query }: FrameViewProps) {
  const { value, isCurrent } = usePolled<Neighbours>(withQuery(`${framePath(run, id)}/neighbours`, query), (known) =>
    known?.previous && known.next ? undefined : 1000,
  );
  // A key may be pressed before this frame's neighbours are known.
  const [wanted, step] = useState<keyof Neighbours>();
  useLayoutEffect(() => {
    if (!wanted || !isCurrent) return;
    if (value?.[wanted]) replace(frameLink(run, value[wanted], query));
    step(undefined);
  }, [wanted, isCurrent]);
  useKeys({ ArrowLeft: () => step('previous'), ArrowRight: () => step('next') });
  return (
    <nav class="pages" aria-label="Frames">
      <button type="button" title="Previous frame (←)" disabled={!value?.previous} onClick={() => step('previous')}>
        <ChevronLeft /> Previous
      </button>
      <button type="button" title="Next frame (→)" disabled={!value?.next} onClick={() => step('next')}>
        Next <ChevronRight />
      </button>
    </nav>
  );
}

export function FrameView({ run, id, query }: FrameViewProps) {
  const { value: report, problem } = usePolled<FrameReport>(framePath(run, id), (known) =>
    known?.result ? undefined : 500,
  );
  // These outlast a step to the next frame.
  const [switched, setSwitched] = useState<Partial<Switches>>({});
  const list = runLink(run, listOf(query));
  place.frame = { id, list };
  useTitle(report?.frame.name ?? 'Frame');

  function body() {
    if (!report) return <Awaited problem={problem} />;
    const { frame, result } = report;
    if (!result) return <NoResult {...report} />;
    return (
      <Inspector
        key={frame.id}
        {...report}
        path={framePath(run, frame.id)}
        result={result}
        switched={switched}
        onSwitch={setSwitched}
      />
    );
  }
  return (
    <div class="frame">
      <header class="title">
        <h1>
          <a href={list}>{run}</a> <ChevronRight />
          {report && (
            <>
              <span class="name">{report.frame.name}</span>
              {report.result?.verdict && <VerdictBadge verdict={report.result.verdict} />}
              <StatusBadge status={report.outcome?.status} /> <TagList tags={report.frame.tags} />
            </>
          )}
        </h1>
        <p class="dim name" title={report?.frame.input}>
          {report && factsOf(report)}
        </p>
        <Steps run={run} id={id} query={query} />
      </header>
      {body()}
    </div>
  );
}
