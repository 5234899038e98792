import { ChevronLeft, ChevronRight, FileWarning, Hourglass } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { errorOf } from '../../../shared/contracts/result.ts';
import { counted } from '../../../shared/service/words.ts';
import type { FrameReport } from '../../server/api.ts';
import { dayAndClock } from '../format.ts';
import { useKeys } from '../keys.ts';
import { Awaited, Empty } from '../parts/notices.tsx';
import { StatusBadge, statuses, TagList } from '../parts/status.tsx';
import { usePolled } from '../requests.ts';
import { frameLink, framePath, replace, runLink, useTitle } from '../route.ts';
import { Inspector } from './inspector.tsx';

function NoResult({ outcome }: FrameReport) {
  const error = errorOf(outcome);
  return (
    <div class="card">
      {error || outcome ? (
        <Empty icon={FileWarning} title={error ? `No result: ${error.code}` : 'No result'}>
          <p>{error?.message ?? 'Its result.json was removed from the store.'}</p>
        </Empty>
      ) : (
        <Empty icon={Hourglass} title="Not segmented yet">
          <p>{statuses.pending.meaning} Its picture appears here by itself.</p>
        </Empty>
      )}
    </div>
  );
}

export function FrameView({ run, id }: { run: string; id: string }) {
  const { value: report, problem } = usePolled<FrameReport>(framePath(run, id), (known) =>
    known?.result ? undefined : 500,
  );
  // These outlast a step to the next frame.
  const [switches, setSwitches] = useState({ contours: true, salient: true });
  const step = (to?: string) => to && replace(frameLink(run, to));
  useKeys({ ArrowLeft: () => step(report?.previous), ArrowRight: () => step(report?.next) });
  useTitle(report?.frame.name ?? 'Frame');
  if (!report) return <Awaited problem={problem} />;

  const { frame, outcome, result, previous, next } = report;
  const facts = [
    result && `${result.width} × ${result.height}, ${counted(result.bands, 'band')}`,
    result?.parameters.method,
    dayAndClock(outcome?.finishedAt ?? frame.receivedAt),
    frame.input,
  ];
  return (
    <div class="frame">
      <header class="title">
        <h1>
          <a href={runLink(run)}>{run}</a> <ChevronRight /> <span class="name">{frame.name}</span>
          <StatusBadge status={outcome?.status} /> <TagList tags={frame.tags} />
        </h1>
        <p class="dim name" title={frame.input}>
          {facts.filter(Boolean).join(' · ')}
        </p>
        <nav class="pages" aria-label="Frames">
          <button type="button" title="Previous frame (←)" disabled={!previous} onClick={() => step(previous)}>
            <ChevronLeft /> Previous
          </button>
          <button type="button" title="Next frame (→)" disabled={!next} onClick={() => step(next)}>
            Next <ChevronRight />
          </button>
        </nav>
      </header>
      {result ? (
        <Inspector
          key={frame.id}
          path={framePath(run, frame.id)}
          result={result}
          command={report.levelCommand}
          switches={switches}
          onSwitch={setSwitches}
        />
      ) : (
        <NoResult {...report} />
      )}
    </div>
  );
}
