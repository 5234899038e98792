import { ArrowDown, ArrowUp } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { grouped } from '../../../shared/service/words.ts';
import { type RunReport, type TotalsPage, type TotalsRow, totalsPageSize } from '../../server/api.ts';
import { none } from '../format.ts';
import { gradeColour, toned } from '../parts/colours.ts';
import type { Query } from '../route.ts';
import { Pages } from './pages.tsx';

/** As `segline export --by` takes it. */
const tagChoice = (key: string) => (/^(hour$|day$|model$|tag_)/.test(key) ? `tag_${key}` : key);

interface Column {
  /** What the server sorts it by. */
  name: string;
  title: string;
  colour?: string;
  cell: (row: TotalsRow) => ComponentChildren;
}

const share = (count: number, objects: number) => (
  <>
    {objects > 0 ? `${Number(((100 * count) / objects).toFixed(1))}%` : none} <span class="dim">{grouped(count)}</span>
  </>
);

function columnsOf({ run, progress, grading }: RunReport): Column[] {
  const count = (name: 'frames' | 'pending' | 'objects', title: string) => ({
    name,
    title,
    cell: (row: TotalsRow) => grouped(row[name]),
  });
  const grades = grading?.grades.slice(0, -1) ?? [];
  const verdictColumns = [
    count('objects', run.isTracked ? 'Items' : 'Objects'),
    { name: 'rejects', title: 'Reject rate', cell: (row: TotalsRow) => share(row.rejects, row.objects) },
    ...grades.map((title, place) => ({
      name: `${place}`,
      title,
      colour: gradeColour(grades, title),
      cell: (row: TotalsRow) => share(row.grades[place] ?? 0, row.objects),
    })),
  ];
  return [
    count('frames', 'Frames'),
    ...(progress.counts.pending > 0 ? [count('pending', 'Pending')] : []),
    ...(grading ? verdictColumns : []),
    {
      name: 'failed',
      title: 'Failed',
      cell: ({ failed }) => <span class={failed > 0 ? 'bad toned' : 'dim'}>{grouped(failed)}</span>,
    },
  ];
}

interface TotalsProps {
  report: RunReport;
  query: Query;
  change: (changes: Query) => void;
  /** Lists the frames of one row, given as `BY=VALUE`. */
  onChoose: (group: string) => void;
}

function Table({ report, totals, query, change, onChoose }: TotalsProps & { totals: TotalsPage }) {
  const { sort = 'value', group } = query;
  const columns = columnsOf(report);
  function heading({ name, title, colour }: Omit<Column, 'cell'>) {
    const order = sort === name ? 'ascending' : sort === `-${name}` ? 'descending' : undefined;
    // A figure is sorted with the greatest first, which is how the worst lot is found.
    const isRising = order ? order === 'descending' : name === 'value';
    return (
      <th key={name} class={name === 'value' ? undefined : 'number'} aria-sort={order}>
        <button type="button" onClick={() => change({ sort: isRising ? name : `-${name}`, part: '' })}>
          <span class={colour && 'key'} style={colour && toned(colour)}>
            {title}
          </span>
          {order && (order === 'ascending' ? <ArrowUp /> : <ArrowDown />)}
        </button>
      </th>
    );
  }
  return (
    <div class="sheet" key={`${totals.by} ${sort} ${totals.page}`}>
      <table class="stacked">
        <thead>
          <tr>{[{ name: 'value', title: totals.by }, ...columns].map(heading)}</tr>
        </thead>
        <tbody>
          {totals.rows.map((row) => (
            <tr key={row.value} class={group === `${totals.by}=${row.value}` ? 'chosen' : undefined}>
              <td>
                <button type="button" class="row-link" onClick={() => onChoose(`${totals.by}=${row.value}`)}>
                  {row.value || <span class="dim">none</span>}
                </button>
              </td>
              {columns.map(({ name, title, cell }) => (
                <td key={name} class="number" data-label={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** One row for each value of a tag, such as the lot. */
export function Totals(props: TotalsProps) {
  const { report, change } = props;
  const { totals, tagKeys, grading } = report;
  return (
    <section class="card totals" aria-label="Totals">
      <header>
        <h2>Totals by</h2>
        <div class="choices" role="group" aria-label="Totals by">
          {[...tagKeys.map(tagChoice), 'hour', 'day', ...(grading ? ['model'] : [])].map((key) => (
            <button
              key={key}
              type="button"
              aria-pressed={key === totals?.by}
              onClick={() => change({ by: key === totals?.by ? '' : key, part: '' })}
            >
              {key}
            </button>
          ))}
        </div>
        {totals && totals.count > totalsPageSize && (
          <Pages
            label="Pages of totals"
            {...totals}
            size={totalsPageSize}
            turnTo={(part) => change({ part: `${part}` })}
          />
        )}
      </header>
      {totals && <Table {...props} totals={totals} />}
    </section>
  );
}
