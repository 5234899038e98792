import { errorOf, type ResultSummary, resultOf } from '../../../shared/contracts/result.ts';
import { grouped } from '../../../shared/service/words.ts';
import type { FrameRow } from '../../server/api.ts';
import { dayAndClock, gradesIn, none, score } from '../format.ts';
import { StatusBadge, TagList, VerdictBadge } from '../parts/status.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { place, scroller } from '../place.ts';
import { frameLink, type Query } from '../route.ts';

interface TableProps {
  run: string;
  /** The filters and the order of these frames. */
  list: Query;
  hasVerdicts: boolean;
  /** The id of the frame that was last open. */
  marked?: string;
}

function VerdictCells({ result }: { result?: ResultSummary }) {
  return (
    <>
      <td class="number">{result?.objectCount ? result.score?.toFixed(2) : none}</td>
      <td class="number">{result?.objectCount ? gradesIn(result) || grouped(result.objectCount) : none}</td>
    </>
  );
}

function RegionCells({ result }: { result?: ResultSummary }) {
  return (
    <>
      <td class="number">{result ? grouped(result.regionCount) : none}</td>
      <td class={`number ${result?.salientCount ? 'salient toned' : 'dim'}`}>
        {result?.salientCount ? `${grouped(result.salientArea)} px in ${result.salientCount}` : none}
      </td>
    </>
  );
}

function Row({ run, list, hasVerdicts, marked, frame }: TableProps & { frame: FrameRow }) {
  const { id, name, tags, outcome } = frame;
  const [result, error] = [resultOf(outcome), errorOf(outcome)];
  return (
    <tr aria-current={id === marked || undefined}>
      <td class="picture">
        <Thumbnail run={run} frame={frame} isLazy />
      </td>
      <td class="wide">
        <a class="row-link" href={frameLink(run, id, list)} onClick={() => (place.scrollTop = scroller().scrollTop)}>
          {name}
        </a>
        <TagList tags={tags} />
        {error && <small>{error.message}</small>}
      </td>
      <td>{result?.verdict ? <VerdictBadge verdict={result.verdict} /> : <StatusBadge status={outcome?.status} />}</td>
      {hasVerdicts && <VerdictCells result={result} />}
      <td class="number">{result ? score(result.S) : none}</td>
      {!hasVerdicts && <RegionCells result={result} />}
      <td class="number dim">{outcome ? dayAndClock(outcome.finishedAt) : none}</td>
    </tr>
  );
}

export function FrameTable({ frames, ...table }: TableProps & { frames: FrameRow[] }) {
  const figures = table.hasVerdicts ? ['Score', 'Objects', 'S'] : ['S', 'Regions', 'Salient area'];
  return (
    <table class="frames">
      <thead>
        <tr>
          <th colSpan={2}>Frame</th>
          <th>{table.hasVerdicts ? 'Verdict' : 'Status'}</th>
          {[...figures, 'Finished'].map((title) => (
            <th key={title} class="number">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {frames.map((frame) => (
          <Row key={frame.id} {...table} frame={frame} />
        ))}
      </tbody>
    </table>
  );
}
