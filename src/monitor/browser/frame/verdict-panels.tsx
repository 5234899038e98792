// The cards that tell what a model found in a frame.
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ClassShares, InspectedObject } from '../../../grading/types.ts';
import { classColours } from '../../../imaging/pictures/class-colours.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import type { ShownResult } from '../../server/api.ts';
import { percent, short } from '../format.ts';
import { Bars } from '../parts/bars.tsx';
import { VerdictBadge, verdicts } from '../parts/status.tsx';

export function VerdictPanel({ result, scoreLimit }: { result: ShownResult; scoreLimit: number }) {
  const { verdict = 'empty', score = 0, objectCount = 0, rejectCount = 0 } = result;
  const { tone, icon: Icon } = verdicts[verdict];
  return (
    <section class={`card ruling ${tone}`} aria-label="Verdict">
      <span class="emblem">
        <Icon />
      </span>
      <div>
        <h2>{verdict}</h2>
        <p>
          {objectCount === 0
            ? 'No object in the frame'
            : `${rejectCount} of ${counted(objectCount, 'object')} rejected`}
        </p>
      </div>
      {objectCount > 0 && (
        <p class="score">
          <b>{score.toFixed(2)}</b> score, limit {scoreLimit}
        </p>
      )}
    </section>
  );
}

function factsOf(object: InspectedObject): string[] {
  const { lengthMm, widthMm = 0, defectAreaMm2, defectCount, classShares = {} } = object;
  const size =
    lengthMm === undefined
      ? `${short(object.length)} × ${short(object.width)} px`
      : `${short(lengthMm)} × ${short(widthMm)} mm`;
  const defectArea = defectAreaMm2 === undefined ? `${grouped(object.defectArea)} px` : `${short(defectAreaMm2)} mm²`;
  return [
    object.touchesEdge ? `${size} seen, cut by the edge` : size,
    defectCount > 0
      ? `${counted(defectCount, 'defect')}, ${defectArea} (${percent(object.defectShare, 1)})`
      : 'no defect',
    ...Object.entries(classShares).flatMap(([name, share]) => (share > 0 ? `${name} ${percent(share, 1)}` : [])),
  ];
}

interface ObjectsProps {
  objects: InspectedObject[];
  /** An object's number. */
  chosen?: number;
  onChoose: (number: number) => void;
}

export function ObjectsPanel({ objects, chosen, onChoose }: ObjectsProps) {
  const list = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const row = list.current?.querySelector<HTMLElement>('[aria-pressed=true]');
    // `scrollIntoView` would also move the page, and on a phone take the picture out of sight.
    if (row) list.current?.scrollTo({ top: row.offsetTop - row.offsetHeight });
  }, [chosen]);
  const rejectsFirst = objects.toSorted((a, b) => Number(b.verdict === 'reject') - Number(a.verdict === 'reject'));
  return (
    <section class="card objects" aria-label="Objects" ref={list}>
      {rejectsFirst.map((object) => (
        <button
          key={object.number}
          type="button"
          aria-pressed={object.number === chosen}
          onClick={() => onChoose(object.number)}
        >
          <span class="heading">
            <b>Object {object.number}</b> <VerdictBadge verdict={object.verdict} />
            {object.verdict === 'pass' && object.grade && <span class="tag">{object.grade}</span>}
            <span class="aside">
              <span class="dim">score</span> {object.score.toFixed(2)}
            </span>
          </span>
          <span>{object.reason}</span>
          <small>{factsOf(object).join(' · ')}</small>
        </button>
      ))}
    </section>
  );
}

export function ClassesPanel({ shares }: { shares: ClassShares }) {
  const colours = classColours(Object.keys(shares));
  const rows = Object.entries(shares).map(([name, share]) => ({
    name,
    share,
    value: percent(share, 1),
    colour: `rgb(${colours.get(name)?.join()})`,
  }));
  return (
    <section class="card panel" aria-label="Classes">
      <h2>Classes</h2>
      <Bars rows={rows} />
    </section>
  );
}
