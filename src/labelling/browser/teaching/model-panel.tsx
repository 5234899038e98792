import { GraduationCap, Square } from 'lucide-preact';
import { percent } from '../../../monitor/browser/format.ts';
import { useKeys } from '../../../monitor/browser/keys.ts';
import { LimitChart } from '../../../monitor/browser/parts/limit-chart.tsx';
import { Steps } from '../../../monitor/browser/parts/notices.tsx';
import { counted, grouped } from '../../../shared/service/words.ts';
import type { Taught } from '../../api.ts';
import type { Sheet } from '../../sheets.ts';
import { countKinds, givenKinds, kinds } from '../parts/kinds.tsx';
import { act, pictureAddress, type View } from '../session.ts';
import { Thumbnail } from '../sorting/tile.tsx';
import { sheetLink } from '../sorting/use-sheets.ts';

interface PanelProps {
  view: View;
  sheets: Sheet[];
  limit: number;
  onLimit: (limit?: number) => void;
  onObjects: () => void;
}

function TeachButton({ view: { teaching, taught } }: { view: View }) {
  useKeys({ t: () => act('teach') });
  if (teaching === undefined) {
    return (
      <button type="button" class={`teach ${!taught || taught.isStale ? 'due' : ''}`} onClick={() => act('teach')}>
        <GraduationCap /> {taught ? 'Teach again' : 'Teach'} <kbd>T</kbd>
      </button>
    );
  }
  return (
    <div class="teaching" role="status">
      <span>
        Teaching, {percent(Math.round(100 * teaching), 100)} <progress value={teaching} />
      </span>
      <button type="button" onClick={() => act('stop')}>
        <Square /> Stop
      </button>
    </div>
  );
}

function FirstSteps({ isRun }: { isRun: boolean }) {
  return (
    <ol class="card first-steps">
      {isRun ? (
        <li>Among the rejects, label the sound ones. Among the near misses, label the faulty ones.</li>
      ) : (
        <>
          <li>
            Open a group. Click any faulty pictures, and press <kbd>F</kbd>. Select the rest with <kbd>A</kbd>, and
            press <kbd>S</kbd>. Aim at 60 to 200 sound ones, from several groups.
          </li>
          <li>
            Label the bare belt with <kbd>E</kbd>, in each of its groups. If it is never bare, mark some of it as belt.
            Goods that fill the picture need neither.
          </li>
        </>
      )}
      <li>Teach. The page then shows the model's errors, and what to label next.</li>
    </ol>
  );
}

function Comparison({ view, sheets }: Pick<PanelProps, 'view' | 'sheets'>) {
  const figure = (key: string, tone: string) => {
    const count = sheets.find((sheet) => sheet.key === key)?.ids.length ?? 0;
    return (
      <a class={`figure mistake-rate ${tone}`} href={count > 0 ? sheetLink(key) : undefined}>
        <b class={count > 0 ? 'toned' : undefined}>{grouped(count)}</b> {key}
      </a>
    );
  };
  return (
    <section class="card panel">
      <h2>Against {view.runLimit ? 'the run' : 'the model before'}</h2>
      <div class="pair">
        {figure('mended', 'good')}
        {figure('broken', 'bad')}
      </div>
      <small>Counted on the examples, which the new model has seen.</small>
    </section>
  );
}

/** A wrong belt shows at once in a few sound pictures. */
function Objects({ sheets, taught, onObjects }: PanelProps & { taught: Taught }) {
  const { soundObjects, classes, hasVerdict } = taught;
  const { key = 'sound', ids = [] } = sheets.find((sheet) => sheet.key === (hasVerdict ? 'sound' : 'other')) ?? {};
  return (
    <a class="card panel found" href={sheetLink(key)} onClick={onObjects} title="See them all">
      <h2>
        {hasVerdict ? `It took ${counted(soundObjects, 'object')} for sound` : 'No sound examples, so no verdict'}
      </h2>
      <div>
        {ids
          .toSorted()
          .slice(0, 4)
          .map((id) => (
            <Thumbnail key={id} address={pictureAddress(id, 'objects')} />
          ))}
      </div>
      {classes.length > 0 && <small>Its classes are {classes.join(', ')}.</small>}
    </a>
  );
}

function Findings(props: PanelProps & { taught: Taught }) {
  const { view, sheets, limit, onLimit } = props;
  const { heldOut, setAside, hasVerdict, number } = props.taught;
  const { purpose, command } = view.nextStep;
  // A switch keeps the limit that is in force unless it is given another.
  const isLimitNeeded = limit !== 1 || (view.runLimit ?? 1) !== 1;
  return (
    <>
      {hasVerdict && (view.runLimit !== undefined || number > 1) && <Comparison view={view} sheets={sheets} />}
      {heldOut.sound.length > 0 && (
        <section class="card panel">
          <h2 title="Each example is scored by a fit that left it out.">Held-out errors</h2>
          <LimitChart {...heldOut} limit={1} chosen={limit} onChoose={onLimit} />
          {setAside > 0 && (
            <a class="warn toned" href={sheetLink('misfiled')}>
              These leave out {counted(setAside, 'sound picture')} that teaching set aside.
            </a>
          )}
        </section>
      )}
      <Objects {...props} />
      <section class="card panel">
        <Steps steps={[{ purpose, command: isLimitNeeded ? `${command} --score-limit ${limit}` : command }]} />
      </section>
    </>
  );
}

export function ModelPanel(props: PanelProps) {
  const { view } = props;
  const { pictures, taught, refusal } = view;
  const counts = countKinds(pictures.keys(), pictures);
  return (
    <aside class="model" aria-label="Model">
      <section class="card panel">
        <dl class="measures">
          {givenKinds.map((kind) => (
            <div key={kind} class={kinds[kind].tone}>
              <dt class="key">{kinds[kind].title}</dt>
              <dd>{grouped(counts[kind])}</dd>
            </div>
          ))}
          <div>
            <dt>No label</dt>
            <dd>{grouped(counts.none)}</dd>
          </div>
        </dl>
        <TeachButton view={view} />
        {refusal && (
          <p class="note" role="alert">
            {refusal}
          </p>
        )}
        {taught && taught.unjudged > 0 && (
          <small role="status">Judging, {counted(taught.unjudged, 'picture')} to go</small>
        )}
        {taught?.isStale && view.teaching === undefined && (
          <small>The examples have changed since it was taught.</small>
        )}
      </section>
      {taught ? <Findings {...props} taught={taught} /> : <FirstSteps isRun={view.runLimit !== undefined} />}
    </aside>
  );
}
