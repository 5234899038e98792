import type { ComponentChildren } from 'preact';
import { errorOf, type ResultSummary, resultOf } from '../../../shared/contracts/result.ts';
import { grouped } from '../../../shared/service/words.ts';
import type { FrameRow, Order, RunReport } from '../../server/api.ts';
import { dayAndClock, gradesIn, none, score } from '../format.ts';
import { StatusBadge, TagList, VerdictBadge } from '../parts/status.tsx';
import { Thumbnail } from '../parts/thumbnail.tsx';
import { place, scroller } from '../place.ts';
import { frameLink, itemLink, type Query } from '../route.ts';

interface TableProps extends Pick<RunReport, 'rows' | 'frames' | 'grading'> {
  run: string;
  /** The filters and the order of these frames. */
  list: Query;
  /** The id of the frame that was last open. */
  marked?: string;
}

interface Figure {
  /** The orders that go by it. */
  orders?: Order[];
  of: (result: ResultSummary, frame: FrameRow) => ComponentChildren;
}

const figures = {
  Score: {
    orders: ['highest-score', 'lowest-score'],
    of: (result) => (result.objectCount ? result.score?.toFixed(2) : none),
  },
  Objects: { of: (result) => (result.objectCount ? gradesIn(result) || grouped(result.objectCount) : none) },
  Grade: { of: (result) => gradesIn(result) || none },
  Views: { of: (_, { item }) => item?.views },
  S: { orders: ['lowest-s', 'highest-s'], of: ({ S }) => score(S) },
  Regions: { of: ({ regionCount }) => grouped(regionCount) },
  'Salient area': {
    orders: ['salient'],
    of: ({ salientCount, salientArea }) =>
      salientCount > 0 ? (
        <span class="salient toned">
          {grouped(salientArea)} px in {salientCount}
        </span>
      ) : (
        none
      ),
  },
} satisfies Record<string, Figure>;
type FigureName = keyof typeof figures;

/** The figure that the list is sorted by is always among them, and is the one that a phone has room for. */
function columnsOf({ rows, grading, list }: TableProps) {
  const ofFrames: FigureName[] = grading ? ['Score', 'Objects', 'S'] : ['S', 'Regions', 'Salient area'];
  const ofItems: FigureName[] = grading?.grades.length ? ['Score', 'Grade', 'Views'] : ['Score', 'Views'];
  const usual = rows === 'items' ? ofItems : ofFrames;
  const all = Object.entries<Figure>(figures).map(([title, figure]) => ({
    title,
    ...figure,
    isSorted: figure.orders?.some((order) => order === list.order),
  }));
  return all
    .filter(({ title, isSorted }) => isSorted || usual.some((name) => name === title))
    .map((column) => ({ ...column, class: `number ${column.isSorted ? '' : 'spare'}` }));
}

function Row({ frame, ...table }: TableProps & { frame: FrameRow }) {
  const { run, list, marked } = table;
  const { id, name, tags, outcome, item } = frame;
  const [result, error] = [resultOf(outcome), errorOf(outcome)];
  const remark = error?.message ?? (item ? item.reason : result?.camera?.cause);
  return (
    <tr aria-current={id === marked || undefined}>
      <td class="picture">
        <Thumbnail run={run} frame={frame} isLazy />
      </td>
      <td class="wide">
        <a
          class="row-link"
          href={(item ? itemLink : frameLink)(run, id, list)}
          onClick={() => (place.scrollTop = scroller().scrollTop)}
        >
          {item ? id : name}
        </a>
        <TagList tags={tags} />
        {remark && <small>{remark}</small>}
      </td>
      <td>{result?.verdict ? <VerdictBadge verdict={result.verdict} /> : <StatusBadge status={outcome?.status} />}</td>
      {columnsOf(table).map((column) => (
        <td key={column.title} class={column.class}>
          {result ? column.of(result, frame) : none}
        </td>
      ))}
      <td class="number spare dim">{outcome ? dayAndClock(outcome.finishedAt) : none}</td>
    </tr>
  );
}

export function FrameTable(table: TableProps) {
  return (
    <table class="frames">
      <thead>
        <tr>
          <th colSpan={2}>{table.rows === 'items' ? 'Item' : 'Frame'}</th>
          <th>{table.grading ? 'Verdict' : 'Status'}</th>
          {columnsOf(table).map((column) => (
            <th key={column.title} class={column.class}>
              {column.title}
            </th>
          ))}
          <th class="number spare">Finished</th>
        </tr>
      </thead>
      <tbody>
        {table.frames.map((frame) => (
          <Row key={frame.id} {...table} frame={frame} />
        ))}
      </tbody>
    </table>
  );
}
