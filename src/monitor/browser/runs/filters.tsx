import { Search, Tag, X } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { grouped } from '../../../shared/service/words.ts';
import { type Order, orders, type RunReport } from '../../server/api.ts';
import { useKeys } from '../keys.ts';
import { statuses, statusNames } from '../parts/status.tsx';
import type { Query } from '../route.ts';

const orderNames: Record<Order, string> = {
  newest: 'Newest first',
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

export function Filters(props: {
  report: RunReport;
  query: Query;
  change: (changes: Query) => void;
  children: ComponentChildren;
}) {
  const { report, query, change } = props;
  const { counts } = report.progress;
  const choices = [
    { status: '', count: counts.listed, tone: '', meaning: 'Every frame that was listed.' },
    {
      status: 'salient',
      count: report.salientFrames,
      tone: 'salient',
      meaning: 'With a small region that stands out.',
    },
    ...statusNames.map((status) => ({ status, count: counts[status], ...statuses[status] })),
  ].filter(({ status, count }) => count > 0 || !status || status === query.status);
  return (
    <div class="filters">
      <div class="choices" role="group" aria-label="Status">
        {choices.map(({ status, count, tone, meaning }) => (
          <button
            key={status}
            type="button"
            title={meaning}
            aria-pressed={status === (query.status ?? '')}
            onClick={() => change({ status, cause: '' })}
          >
            <span class={tone ? `key ${tone}` : undefined}>{status || 'all'}</span>{' '}
            <span class="dim">{grouped(count)}</span>
          </button>
        ))}
      </div>
      {query.cause && (
        <button type="button" title="Show every cause" onClick={() => change({ cause: '' })}>
          Cause: {query.cause} <X />
        </button>
      )}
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
          {orders.map((order) => (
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
