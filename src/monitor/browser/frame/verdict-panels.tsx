// The cards that tell what a model found in a frame.
import { ArrowRight } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CameraReport, ClassShares, InspectedObject } from '../../../grading/types.ts';
import { classColours } from '../../../imaging/pictures/class-colours.ts';
import { cameraBounds, cameraFigures } from '../../../shared/contracts/camera.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import type { ShownResult } from '../../server/api.ts';
import { percent, percents, short } from '../format.ts';
import { Bars } from '../parts/bars.tsx';
import { VerdictBadge, verdicts } from '../parts/status.tsx';

interface RulingProps {
  verdict: keyof typeof verdicts;
  grade?: string;
  score?: number;
  /** Absent under grades, where the reason names the bound that decided. */
  scoreLimit?: number;
  children: ComponentChildren;
}

export function Ruling({ verdict, grade, score, scoreLimit, children }: RulingProps) {
  const { title, tone, icon: Icon } = verdicts[verdict];
  return (
    <section class={`card ruling ${tone}`} aria-label="Verdict">
      <span class="emblem">
        <Icon />
      </span>
      <div>
        <h2>
          {title}
          {verdict === 'pass' && grade && ` · ${grade}`}
        </h2>
        <p>{children}</p>
      </div>
      {score !== undefined && scoreLimit !== undefined && (
        <p class="score">
          <b>{score.toFixed(2)}</b> score, limit {scoreLimit}
        </p>
      )}
    </section>
  );
}

export function VerdictPanel({ result, scoreLimit }: { result: ShownResult; scoreLimit?: number }) {
  const { verdict = 'empty', score, objectCount = 0, rejectCount = 0, objects, camera } = result;
  const only = objectCount === 1 ? objects?.find((object) => object.verdict !== 'partial') : undefined;
  function words() {
    if (camera?.fit === false) return `The picture is not fit to judge. ${camera.cause ?? ''}`;
    if (objectCount === 0) return verdicts[verdict].meaning;
    return only?.reason ?? `${rejectCount} of ${counted(objectCount, 'object')} rejected`;
  }
  return (
    <Ruling verdict={verdict} grade={only?.grade} score={objectCount > 0 ? score : undefined} scoreLimit={scoreLimit}>
      {words()}
    </Ruling>
  );
}

export function factsOf(object: Omit<InspectedObject, 'number' | 'box' | 'centroid' | 'mean'>): string[] {
  const { lengthMm, widthMm = 0, defectAreaMm2, defectCount, classShares = {} } = object;
  const size =
    lengthMm === undefined
      ? `${short(object.length)} × ${short(object.width)} px`
      : `${short(lengthMm)} × ${short(widthMm)} mm`;
  const defectArea = defectAreaMm2 === undefined ? `${grouped(object.defectArea)} px` : `${short(defectAreaMm2)} mm²`;
  const shares = percents(Object.values(classShares));
  return [
    object.touchesEdge ? `${size} seen, cut by the edge` : size,
    defectCount > 0
      ? `${counted(defectCount, 'defect')}, ${defectArea} (${percent(object.defectShare, 1)})`
      : 'no defect',
    ...Object.entries(classShares).flatMap(([name, share], at) => (share > 0 ? `${name} ${shares[at]}` : [])),
  ];
}

const byBadness = (a: InspectedObject, b: InspectedObject) =>
  Number(b.verdict === 'reject') - Number(a.verdict === 'reject') || b.score - a.score;

interface ObjectsProps {
  objects: InspectedObject[];
  /** An object's number. */
  chosen?: number;
  onChoose: (number: number) => void;
  /** The address of the item that an object is a view of, if any. */
  linkToItem: (number: number) => string | undefined;
}

export function ObjectsPanel({ objects, chosen, onChoose, linkToItem }: ObjectsProps) {
  const list = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const row = list.current?.querySelector<HTMLElement>('[aria-pressed=true]');
    // `scrollIntoView` would also move the page, and on a phone take the picture out of sight.
    if (row) list.current?.scrollTo({ top: row.offsetTop - row.offsetHeight / 2 });
  }, [chosen]);
  const worstFirst = objects.toSorted(byBadness);
  return (
    <section class="card objects" aria-label="Objects" ref={list}>
      {worstFirst.map((object) => (
        <div key={object.number}>
          <button type="button" aria-pressed={object.number === chosen} onClick={() => onChoose(object.number)}>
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
          {linkToItem(object.number) && (
            <a href={linkToItem(object.number)}>
              Its item, with all views <ArrowRight />
            </a>
          )}
        </div>
      ))}
    </section>
  );
}

export function ClassesPanel({ shares }: { shares: ClassShares }) {
  const colours = classColours(Object.keys(shares));
  const values = percents(Object.values(shares));
  const rows = Object.entries(shares).map(([name, share], at) => ({
    name,
    share,
    value: values[at] as string,
    colour: `rgb(${colours.get(name)?.join()})`,
  }));
  return (
    <section class="card panel" aria-label="Classes">
      <h2>Classes</h2>
      <Bars rows={rows} />
    </section>
  );
}

export function CameraPanel({ camera }: { camera: CameraReport }) {
  const rows = cameraFigures.map((figure) => {
    const [ratio, { words, least, most }] = [camera[figure], cameraBounds[figure]];
    const colour = `var(--${ratio < least || ratio > most ? 'warn' : 'busy'})`;
    return { name: words, share: ratio / 2, value: `${Math.round(100 * ratio)}%`, colour };
  });
  return (
    <section class="card panel" aria-label="Camera">
      <header>
        <h2>Camera</h2>
        <span class="aside dim">against the taught pictures</span>
      </header>
      <Bars rows={rows} />
    </section>
  );
}
