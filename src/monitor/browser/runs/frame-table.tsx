import { errorOf, resultOf } from '../../../shared/contracts/result.ts';
import { grouped } from '../../../shared/service/words.ts';
import type { FrameRow } from '../../server/api.ts';
import { dayAndClock, none, score } from '../format.ts';
import { StatusBadge, TagList } from '../parts/status.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { frameLink } from '../route.ts';

function Row({ run, frame }: { run: string; frame: FrameRow }) {
  const { id, name, tags, outcome } = frame;
  const [result, error] = [resultOf(outcome), errorOf(outcome)];
  return (
    <tr>
      <td class="picture">
        <Thumbnail run={run} frame={frame} isLazy />
      </td>
      <td class="wide">
        <a class="row-link" href={frameLink(run, id)}>
          {name}
        </a>
        <TagList tags={tags} />
        {error && <small>{error.message}</small>}
      </td>
      <td>
        <StatusBadge status={outcome?.status} />
      </td>
      <td class="number">{result ? score(result.S) : none}</td>
      <td class="number">{result ? grouped(result.regionCount) : none}</td>
      <td class={`number ${result?.salientCount ? 'salient toned' : 'dim'}`}>
        {result?.salientCount ? `${grouped(result.salientArea)} px in ${result.salientCount}` : none}
      </td>
      <td class="number dim">{outcome ? dayAndClock(outcome.finishedAt) : none}</td>
    </tr>
  );
}

export function FrameTable({ run, frames }: { run: string; frames: FrameRow[] }) {
  return (
    <table class="frames">
      <thead>
        <tr>
          <th colSpan={2}>Frame</th>
          <th>Status</th>
          <th class="number">S</th>
          <th class="number">Regions</th>
          <th class="number">Salient area</th>
          <th class="number">Finished</th>
        </tr>
      </thead>
      <tbody>
        {frames.map((frame) => (
          <Row key={frame.id} run={run} frame={frame} />
        ))}
      </tbody>
    </table>
  );
}
