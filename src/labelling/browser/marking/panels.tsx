import { Plus, Trash2 } from 'lucide-preact';
import { useKeys } from '../../../monitor/browser/keys.ts';
import { toned } from '../../../monitor/browser/parts/colours.ts';
import { VerdictBadge } from '../../../monitor/browser/parts/status.tsx';
import { classNameForm, classNameRule, type Picture } from '../../api.ts';
import { doubtAbout, verdictAt } from '../../sheets.ts';
import { LabelButtons } from '../parts/kinds.tsx';
import { label, pictureAddress } from '../session.ts';
import { Thumbnail } from '../sorting/tile.tsx';
import { classColour, meanings } from './classes.ts';
import type { MarksInHand } from './use-marks.ts';

export function LabelPanel({ picture, limit }: { picture: Picture; limit: number }) {
  const { id, kind, judged = picture.before } = picture;
  const verdict = verdictAt(judged, limit);
  const doubt = doubtAbout(picture, limit);
  return (
    <section class="card panel">
      <LabelButtons current={kind} onLabel={(chosen) => label([id], chosen)} />
      {judged && (
        <div class="judgement">
          <Thumbnail address={pictureAddress(id, 'objects')} />
          <p>
            {verdict && <VerdictBadge verdict={verdict} />}{' '}
            {judged.score !== undefined && `score ${judged.score.toFixed(2)}`}
            <small>{judged.reason}</small>
          </p>
        </div>
      )}
      {doubt && <p class="note">{doubt}</p>}
    </section>
  );
}

interface ClassProps {
  classes: string[];
  className: string;
  marks: MarksInHand;
  onChoose: (className: string) => void;
}

export function ClassPanel({ classes, className, marks, onChoose }: ClassProps) {
  useKeys(Object.fromEntries(classes.slice(0, 9).map((name, place) => [place + 1, () => onChoose(name)])));
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    const field = (event.target as HTMLFormElement).querySelector('input') as HTMLInputElement;
    const typed = field.value.trim().normalize();
    field.setCustomValidity(classNameForm.test(typed) ? '' : classNameRule);
    if (!field.reportValidity()) return;
    // Some file systems would take two spellings for one folder.
    onChoose(classes.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed);
    field.value = '';
    field.blur();
  }
  return (
    <section class="card panel classes">
      <h2>Mark as</h2>
      {classes.map((name, place) => {
        const mask = marks.masks.get(name);
        return (
          <div key={name} style={toned(classColour(classes, name))}>
            <button type="button" aria-pressed={name === className} onClick={() => onChoose(name)}>
              <span class="key name">{name}</span> {place < 9 && <kbd>{place + 1}</kbd>}
            </button>
            <button
              type="button"
              aria-label={`Clear ${name}`}
              title={`Clear ${name} from this picture`}
              disabled={!mask?.includes(1)}
              onClick={() => mask && marks.draw({ className: name, erases: true }, mask)}
            >
              <Trash2 />
            </button>
          </div>
        );
      })}
      <form onSubmit={onSubmit}>
        <input
          class="field"
          aria-label="New class"
          placeholder="Another class, such as stalk"
          onInput={({ currentTarget }) => currentTarget.setCustomValidity('')}
        />
        <button type="submit" aria-label="Add the class">
          <Plus />
        </button>
      </form>
      <small>{meanings.get(className) ?? 'A model gives each class its share of an object.'}</small>
    </section>
  );
}

const gestures = {
  Click: 'marks the outlined region',
  Wheel: 'grows or shrinks it, or the brush',
  'Right click': 'erases, and so does Shift',
  'Ctrl + wheel': 'zooms',
  Drag: 'moves the picture, or paints',
};

export function Help() {
  return (
    <dl class="card gestures">
      {Object.entries(gestures).flatMap(([gesture, effect]) => [
        <dt key={gesture}>{gesture}</dt>,
        <dd key={effect}>{effect}</dd>,
      ])}
    </dl>
  );
}
