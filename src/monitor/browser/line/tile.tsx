import { X } from 'lucide-preact';
import { errorOf, type ResultSummary, resultOf } from '../../../shared/contracts/result.ts';
import { counted } from '../../../shared/service/words.ts';
import type { FrameRow } from '../../server/api.ts';
import { gradesIn, score } from '../format.ts';
import { StatusBadge } from '../parts/status.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { frameLink } from '../route.ts';

function captionOf(result: ResultSummary): string {
  if (!result.verdict) return `S ${score(result.S)} · ${counted(result.regionCount, 'region')}`;
  if (!result.objectCount) return 'Empty';
  const grade = result.objectCount === 1 && result.verdict === 'pass' && gradesIn(result);
  return `${grade ? `${grade} · ` : ''}score ${result.score?.toFixed(2)}`;
}

const rejectWords = ({ objectCount = 1, rejectCount }: ResultSummary) =>
  objectCount > 1 ? `Reject ${rejectCount} of ${objectCount}` : 'Reject';

/** `banner` replaces the words across a rejected frame. */
export function Tile({ run, frame, banner }: { run: string; frame: FrameRow; banner?: string }) {
  const { id, name, outcome } = frame;
  const result = resultOf(outcome);
  const isRejected = result?.verdict === 'reject';
  // Salient regions are a guess, which a verdict replaces.
  const salientCount = result?.verdict ? 0 : (result?.salientCount ?? 0);
  return (
    <a
      class={`tile ${isRejected ? 'rejected' : salientCount > 0 ? 'salient' : ''}`}
      href={frameLink(run, id)}
      title={name}
    >
      {isRejected && (
        <strong class="banner">
          <X /> {banner ?? rejectWords(result)}
        </strong>
      )}
      <Thumbnail key={id} run={run} frame={frame} />
      {!result?.verdict && (
        <span class="marks">
          {outcome?.status !== 'accepted' && <StatusBadge status={outcome?.status} />}
          {salientCount > 0 && <span class="badge salient">{salientCount} salient</span>}
        </span>
      )}
      <span class="caption">
        <span class="name">{name.slice(name.lastIndexOf('/') + 1)}</span>
        <span class="name dim">
          {result?.verdict === 'pass' && <b class="good toned">Pass · </b>}
          {result ? captionOf(result) : errorOf(outcome)?.code}
        </span>
      </span>
    </a>
  );
}
