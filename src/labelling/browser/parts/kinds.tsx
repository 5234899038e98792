// How labels are named, coloured and given.
import { Check, CircleDashed, Eraser, Tag, X } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { type ExampleKind, exampleKinds } from '../../../grading/examples.ts';
import { useKeys } from '../../../monitor/browser/keys.ts';
import type { Pictures } from '../session.ts';

export const kinds = {
  sound: { title: 'Sound', tone: 'good', icon: Check },
  faulty: { title: 'Faulty', tone: 'bad', icon: X },
  empty: { title: 'Empty', tone: 'busy', icon: CircleDashed },
  other: { title: 'Only marked', tone: 'quiet', icon: Tag },
};

/** Each is given by its first letter. */
export const givenKinds = ['sound', 'faulty', 'empty'] as const;

export function countKinds(ids: Iterable<string>, pictures: Pictures) {
  const counts = { sound: 0, faulty: 0, empty: 0, other: 0, none: 0 };
  for (const id of ids) counts[pictures.get(id)?.kind ?? 'none']++;
  return counts;
}

export function KindBadge({ kind, children }: { kind: ExampleKind; children?: ComponentChildren }) {
  return (
    <span class={`badge kind ${kinds[kind].tone}`}>
      {kinds[kind].title}
      {children}
    </span>
  );
}

/** The shares of these pictures that have each label. */
export function KindBar({ ids, pictures }: { ids: string[]; pictures: Pictures }) {
  const counts = countKinds(ids, pictures);
  return (
    <span class="bar" role="img" aria-label={`${ids.length - counts.none} labelled`}>
      {exampleKinds.map(
        (kind) => counts[kind] > 0 && <span key={kind} class={kinds[kind].tone} style={{ flexGrow: counts[kind] }} />,
      )}
      {counts.none > 0 && <span style={{ flexGrow: counts.none }} />}
    </span>
  );
}

export function LabelButtons({ current, onLabel }: { current?: ExampleKind; onLabel: (kind?: ExampleKind) => void }) {
  const unlabel = () => onLabel(undefined);
  useKeys({
    ...Object.fromEntries(givenKinds.map((kind) => [kind[0], () => onLabel(kind)])),
    u: unlabel,
    Delete: unlabel,
  });
  return (
    <div class="labels" role="group" aria-label="Label">
      {givenKinds.map((kind) => {
        const { title, tone, icon: Icon } = kinds[kind];
        return (
          <button key={kind} type="button" class={tone} aria-current={kind === current} onClick={() => onLabel(kind)}>
            <Icon /> {title} <kbd>{kind[0]}</kbd>
          </button>
        );
      })}
      <button type="button" aria-label="Take the label away" title="Take the label away (U)" onClick={unlabel}>
        <Eraser />
      </button>
    </div>
  );
}
