import { Search, Tag, X } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { grouped } from '../../../shared/service/words.ts';
import { type ChoiceFilter, type Order, orders, type RunReport } from '../../server/api.ts';
import { clock } from '../format.ts';
import { useKeys } from '../keys.ts';
import { causeTitle } from '../parts/causes.ts';
import { gradeColour, toned } from '../parts/colours.ts';
import { statuses, statusNames, verdicts } from '../parts/status.tsx';
import type { Query } from '../route.ts';

const orderNames: Record<Order, string> = {
  newest: 'Newest first',
  'highest-score': 'Highest score first',
  'lowest-score': 'Lowest score first',
  'lowest-s': 'Lowest S first',
  'highest-s': 'Highest S first',
  salient: 'Largest salient area first',
  name: 'By name',
};

interface FieldProps {
  label: string;
  value?: string;
  list?: string;
  shortcut: string;
  onText: (text: string) => void;
  children: ComponentChildren;
}

function Field({ label, value = '', list, shortcut, onText, children }: FieldProps) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ [shortcut]: () => input.current?.focus() });
  // The address lags behind fast typing, so it fills the field only while nobody is in it.
  useLayoutEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return (
    <label class="field">
      {children}
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        list={list}
        onInput={(event) => onText(event.currentTarget.value)}
      />
      <kbd>{shortcut}</kbd>
    </label>
  );
}

interface Choice {
  name: string;
  title: string;
  /** The name of a colour. */
  tone: string;
  meaning?: string;
}

function choicesIn({ grading, rows }: RunReport): Record<ChoiceFilter, Choice[]> {
  const grades = grading?.grades ?? [];
  const salient = {
    name: 'salient',
    title: 'Salient',
    tone: 'salient',
    meaning: 'With a small region that stands out.',
  };
  const mistake = {
    name: 'mistake',
    title: 'Mistakes',
    tone: 'warn',
    meaning: 'The verdict contradicts the tag truth.',
  };
  return {
    verdict: grading ? [...Object.entries(verdicts).map(([name, look]) => ({ name, ...look })), mistake] : [],
    grade: grades.map((name) => ({
      name,
      title: name,
      tone: gradeColour(grades, name),
      meaning: 'With an object of this grade.',
    })),
    status:
      rows === 'items'
        ? []
        : [...(grading ? [] : [salient]), ...statusNames.map((name) => ({ name, ...statuses[name] }))],
  };
}

interface FiltersProps {
  report: RunReport;
  query: Query;
  change: (changes: Query) => void;
}

const filterTitles = { verdict: 'Verdict', grade: 'Grade', status: 'Status' };

function Choices({ filter, report, query, change }: FiltersProps & { filter: ChoiceFilter }) {
  const [counts, chosen] = [new Map(report.choices[filter]), query[filter] ?? ''];
  const known = choicesIn(report)[filter];
  if (known.length === 0) return null;
  const button = (name: string, label: ComponentChildren, meaning?: string) => (
    <button
      key={name}
      type="button"
      title={meaning}
      aria-pressed={name === chosen}
      onClick={() => change({ [filter]: name })}
    >
      {label} <span class="dim">{grouped(counts.get(name) ?? 0)}</span>
    </button>
  );
  return (
    <div class="choices" role="group" aria-label={filterTitles[filter]}>
      {button('', report.grading ? `Any ${filter}` : 'All')}
      {known
        .filter(({ name }) => counts.has(name) || name === chosen)
        .map(({ name, title, tone, meaning }) =>
          button(
            name,
            <span class="key" style={toned(tone)}>
              {title}
            </span>,
            meaning,
          ),
        )}
    </div>
  );
}

/** The filters that a link has set, each with the changes that lift it. */
function liftable({ cause, group, from, to, live }: Query) {
  const period = from && to && `${live ? 'Live, from' : 'From'} ${clock(Number(from))} to ${clock(Number(to))}`;
  const filters: [string | undefined, Query][] = [
    [cause && `Cause: ${causeTitle(cause)}`, { cause: '' }],
    [group?.replace(/=$/, '=none').replace('=', ': '), { group: '' }],
    [period, { from: '', to: '', live: '' }],
  ];
  return filters.filter(([words]) => words);
}

export function Filters(props: FiltersProps & { children: ComponentChildren }) {
  const { report, query, change } = props;
  return (
    <div class="filters">
      {report.run.isTracked && (
        <div class="choices" role="group" aria-label="Rows">
          {['Items', 'Frames'].map((title) => {
            const rows = title.toLowerCase();
            return (
              <button
                key={rows}
                type="button"
                aria-pressed={rows === report.rows}
                onClick={() => change({ rows, status: '', cause: '' })}
              >
                {title}
              </button>
            );
          })}
        </div>
      )}
      <Choices filter="verdict" {...props} />
      <Choices filter="grade" {...props} />
      <Choices filter="status" {...props} />
      {liftable(query).map(([words, lifted]) => (
        <button key={words} type="button" class="lift" title="Lift this filter" onClick={() => change(lifted)}>
          {words} <X />
        </button>
      ))}
      <div class="search">
        <Field label="Name" value={query.name} shortcut="/" onText={(name) => change({ name })}>
          <Search />
        </Field>
        <Field label="Tag" value={query.tag} list="tags" shortcut="t" onText={(tag) => change({ tag })}>
          <Tag />
        </Field>
        <datalist id="tags">
          {report.tags.map((tag) => (
            <option key={tag} value={tag} />
          ))}
        </datalist>
        <select
          aria-label="Order"
          value={query.order ?? 'newest'}
          onChange={(event) => change({ order: event.currentTarget.value })}
        >
          {orders
            .filter((order) => report.grading ?? !order.endsWith('score'))
            .filter((order) => report.rows === 'frames' || /newest|score/.test(order))
            .map((order) => (
              <option key={order} value={order}>
                {orderNames[order]}
              </option>
            ))}
        </select>
        {props.children}
      </div>
    </div>
  );
}
