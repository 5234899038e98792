import { X } from 'lucide-preact';
import { errorOf, type ResultSummary, resultOf } from '../../../shared/contracts/result.ts';
import { counted } from '../../../shared/service/words.ts';
import type { FrameRow } from '../../server/api.ts';
import { clock, gradesIn, score } from '../format.ts';
import { causeTitle } from '../parts/causes.ts';
import { StatusBadge, verdicts } from '../parts/status.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { frameLink, itemLink } from '../route.ts';

const longestName = 20;

/** A camera's names differ at their ends. */
export function shortName(path: string): string {
  const letters = Array.from(path.slice(path.lastIndexOf('/') + 1));
  return letters.length > longestName ? `…${letters.slice(1 - longestName).join('')}` : letters.join('');
}

export const linkTo = (run: string, { id, item }: FrameRow) => (item ? itemLink : frameLink)(run, id);

/** Under grades a score says little, since their bounds decide. */
function captionOf(result: ResultSummary): string {
  if (!result.verdict) return `S ${score(result.S)} · ${counted(result.regionCount, 'region')}`;
  if (result.camera?.fit === false) return 'Not fit to judge';
  if (!result.objectCount) return verdicts[result.verdict].title;
  const isOnlyReject = result.objectCount === result.rejectCount;
  return (!isOnlyReject && gradesIn(result)) || `score ${result.score?.toFixed(2)}`;
}

const rejectWords = ({ objectCount = 1, rejectCount }: ResultSummary) =>
  objectCount > 1 ? `Reject ${rejectCount} of ${objectCount}` : 'Reject';

export function Tile({ run, frame }: { run: string; frame: FrameRow }) {
  const { id, name, outcome, item, isEarlier } = frame;
  const [result, error] = [resultOf(outcome), errorOf(outcome)];
  const isRejected = result?.verdict === 'reject';
  // Salient regions are a guess, which a verdict replaces.
  const salientCount = result?.verdict ? 0 : (result?.salientCount ?? 0);
  return (
    <a
      class={`tile ${isRejected ? 'rejected' : salientCount > 0 ? 'salient' : ''}`}
      href={linkTo(run, frame)}
      title={name}
    >
      {isRejected && (
        <strong class="banner">
          <X /> {rejectWords(result)}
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
        <span>
          {item && outcome ? `${clock(outcome.finishedAt)} · ${counted(item.views, 'view')}` : shortName(name)}
        </span>
        <span class="dim">
          {result?.verdict === 'pass' && <b class="good toned">Pass · </b>}
          {result ? captionOf(result) : error && causeTitle(error.code)}
          {isEarlier && ' · older file'}
        </span>
      </span>
    </a>
  );
}
