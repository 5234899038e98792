import { ChevronRight, FileWarning, Hourglass } from 'lucide-preact';
import { useEffect, useState } from 'preact/hooks';
import { errorOf } from '../../../shared/contracts/result.ts';
import { counted } from '../../../shared/service/words.ts';
import type { FrameReport } from '../../server/api.ts';
import { dayAndClock } from '../format.ts';
import { causeTitle } from '../parts/causes.ts';
import { Awaited, Empty } from '../parts/notices.tsx';
import { StatusBadge, statuses, TagList, VerdictBadge } from '../parts/status.tsx';
import { place } from '../place.ts';
import { usePolled } from '../requests.ts';
import { frameLink, framePath, listOf, type Query, runLink, useTitle } from '../route.ts';
import type { Switches } from './inks.ts';
import { Inspector } from './inspector.tsx';
import { PreviousAndNext } from './neighbours.tsx';

interface FrameViewProps {
  run: string;
  id: string;
  /** The list that it was opened from, the level's `regions`, and an `object` to choose. */
  query: Query;
}

function factsOf({ frame, outcome, result }: FrameReport): string {
  const facts = [
    result && `${result.width} × ${result.height}, ${counted(result.bands, 'band')}`,
    result?.model ?? result?.parameters?.method,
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
        <Empty icon={FileWarning} title={causeTitle(error.code)}>
          <p>{error.message}</p>
          <small>Its code in the results is {error.code}.</small>
        </Empty>
      ) : (
        <Empty icon={Hourglass} title="Not segmented yet">
          <p>{statuses.pending.meaning} Its picture appears here by itself.</p>
        </Empty>
      )}
    </div>
  );
}

// Browsers limit how often a page may change its address, and a slider moves more often.
const addressLagMs = 150;

/** The count of regions that is shown, or nothing for the published level. The address keeps it through a reload. */
function useLevel(run: string, id: string, list: Query, first?: string) {
  const [level, setLevel] = useState({ id, regions: /^[1-9]\d*$/.test(first ?? '') ? Number(first) : undefined });
  const regions = level.id === id ? level.regions : undefined;
  useEffect(() => {
    const link = frameLink(run, id, { ...list, regions: regions?.toString() });
    const isHere = () => location.hash.split('?')[0] === frameLink(run, id);
    const timer = setTimeout(() => isHere() && history.replaceState(null, '', link), addressLagMs);
    return () => clearTimeout(timer);
  }, [regions]);
  return [regions, (count?: number) => setLevel({ id, regions: count })] as const;
}

export function FrameView({ run, id, query: { regions: firstLevel, object, ...query } }: FrameViewProps) {
  const { value: report, problem } = usePolled<FrameReport>(framePath(run, id), (known) =>
    known?.result ? undefined : 500,
  );
  // These outlast a step to the next frame.
  const [switched, setSwitched] = useState<Partial<Switches>>({});
  const [regions, showLevel] = useLevel(run, id, query, firstLevel);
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
        run={run}
        firstObject={Number(object) || undefined}
        regions={regions}
        onLevel={showLevel}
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
        <PreviousAndNext id={id} pathOf={(each) => framePath(run, each)} list={query} />
      </header>
      {body()}
    </div>
  );
}
