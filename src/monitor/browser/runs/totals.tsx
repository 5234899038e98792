import { grouped } from '../../../shared/service/words.ts';
import type { RunReport } from '../../server/api.ts';
import { none, percent } from '../format.ts';
import { gradeColour, toned } from '../parts/colours.ts';
import { type Query, runLink } from '../route.ts';

/** As `segline export --by` takes it. */
const tagChoice = (key: string) => (/^(hour$|day$|tag_)/.test(key) ? `tag_${key}` : key);

/** One row for each value of a tag, such as the lot. */
export function Totals({ report, change }: { report: RunReport; change: (changes: Query) => void }) {
  const { run, totals, tagKeys, grading } = report;
  const tag = tagKeys.find((key) => totals?.by === tagChoice(key));
  const grades = grading?.grades.filter((grade) => grade !== 'reject') ?? [];
  return (
    <section class="card sheet totals" aria-label="Totals">
      <header>
        <h2>Totals by</h2>
        <div class="choices" role="group" aria-label="Totals by">
          {[...tagKeys.map(tagChoice), 'hour', 'day'].map((key) => (
            <button
              key={key}
              type="button"
              aria-pressed={key === totals?.by}
              onClick={() => change({ by: key === totals?.by ? '' : key })}
            >
              {key}
            </button>
          ))}
        </div>
        {totals && totals.count > totals.rows.length && (
          <span class="dim">
            The last {totals.rows.length} of {grouped(totals.count)}. "segline export --by" has them all.
          </span>
        )}
      </header>
      {totals && (
        <table>
          <thead>
            <tr>
              <th>{totals.by}</th>
              <th class="number">Frames</th>
              {grading && <th class="number">Objects</th>}
              {grading && <th class="number">Reject rate</th>}
              {grades.map((grade) => (
                <th key={grade} class="number">
                  <span class="key" style={toned(gradeColour(grades, grade))}>
                    {grade}
                  </span>
                </th>
              ))}
              <th class="number">Failed</th>
            </tr>
          </thead>
          <tbody>
            {totals.rows.map(
              ([
                value,
                {
                  counts: { listed, failed },
                  objects,
                  rejects,
                  grades: counts,
                },
              ]) => {
                const share = (count = 0) => (
                  <>
                    {objects > 0 ? percent(count, objects) : none} <span class="dim">{grouped(count)}</span>
                  </>
                );
                return (
                  <tr key={value}>
                    <td>
                      {value && tag ? (
                        <a class="row-link" href={runLink(run.name, { by: totals.by, tag: `${tag}=${value}` })}>
                          {value}
                        </a>
                      ) : (
                        value || <span class="dim">none</span>
                      )}
                    </td>
                    <td class="number">{grouped(listed)}</td>
                    {grading && <td class="number">{grouped(objects)}</td>}
                    {grading && <td class="number">{share(rejects)}</td>}
                    {grades.map((grade) => (
                      <td key={grade} class="number">
                        {share(new Map(Object.entries(counts)).get(grade))}
                      </td>
                    ))}
                    <td class={`number ${failed > 0 ? 'bad toned' : 'dim'}`}>{grouped(failed)}</td>
                  </tr>
                );
              },
            )}
          </tbody>
        </table>
      )}
    </section>
  );
}
