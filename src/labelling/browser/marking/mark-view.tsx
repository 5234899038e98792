import { Brush, ChevronLeft, ChevronRight, Eraser, EyeOff, WandSparkles } from 'lucide-preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { defectMark } from '../../../grading/examples.ts';
import { ZoomControls } from '../../../monitor/browser/frame/viewer.tsx';
import { useViewport } from '../../../monitor/browser/frame/viewport.ts';
import { useKeys } from '../../../monitor/browser/keys.ts';
import { go, replace } from '../../../monitor/browser/route.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import type { Picture } from '../../api.ts';
import type { Sheet } from '../../sheets.ts';
import { KindBadge } from '../parts/kinds.tsx';
import type { View } from '../session.ts';
import { sheetLink } from '../sorting/use-sheets.ts';
import { classesOf } from './classes.ts';
import { ClassPanel, Help, LabelPanel } from './panels.tsx';
import { Stage } from './stage.tsx';
import { useMarks } from './use-marks.ts';

/** In the page's pixels, so that the brush gets finer as the picture is zoomed. */
const brushRadii = [1.5, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40, 56, 80];
const noSize = { width: 1, height: 1 };

/** They stay from one picture to the next. */
const firstTools = { className: defectMark, added: [] as string[], isBrush: false, erases: false, brush: 6 };
type Tools = typeof firstTools;
let lastTools = firstTools;

interface MarkProps {
  view: View;
  sheet: Sheet;
  picture: Picture;
  limit: number;
  onShow: (id: string) => void;
}

function Marker({ view, sheet, picture, limit }: MarkProps) {
  const box = useRef<HTMLDivElement>(null);
  const marks = useMarks(picture.id, view.marksRevision);
  const viewport = useViewport(box, marks.backdrop ?? noSize);
  const [tools, setTools] = useState(lastTools);
  const [isHidden, setHidden] = useState(false);
  const { className, isBrush, erases, brush } = tools;
  const classes = classesOf(view.pictures, tools.added);
  const { region } = marks;

  function use(news: Partial<Tools>): void {
    lastTools = { ...lastTools, ...news };
    setTools(lastTools);
    marks.release();
  }
  const resizeBrush = (steps: number) => brushRadii[lastTools.brush + steps] && use({ brush: lastTools.brush + steps });
  const onGrow = isBrush ? resizeBrush : region && ((steps: number) => marks.growBy(steps));
  const [step, steps] = isBrush ? [brush, brushRadii.length] : [region?.step ?? 0, region?.growth.steps.length ?? 2];
  useKeys({
    r: () => use({ isBrush: false }),
    b: () => use({ isBrush: true }),
    x: () => use({ erases: !erases }),
    h: () => setHidden(!isHidden),
    ArrowUp: () => onGrow?.(1),
    ArrowDown: () => onGrow?.(-1),
    Escape: () => go(sheetLink(sheet.key)),
  });

  const toggle = (isOn: boolean, onClick: () => void) => ({ type: 'button' as const, 'aria-pressed': isOn, onClick });
  const area = region?.growth.steps[step]?.area;
  return (
    <div class="inspector">
      <div class="viewer card">
        <div class="toolbar">
          <button {...toggle(!isBrush, () => use({ isBrush: false }))}>
            <WandSparkles /> Region <kbd>R</kbd>
          </button>
          <button {...toggle(isBrush, () => use({ isBrush: true }))}>
            <Brush /> Brush <kbd>B</kbd>
          </button>
          <button {...toggle(erases, () => use({ erases: !erases }))}>
            <Eraser /> Erase <kbd>X</kbd>
          </button>
          <button {...toggle(isHidden, () => setHidden(!isHidden))}>
            <EyeOff /> Hide marks <kbd>H</kbd>
          </button>
          <ZoomControls viewport={viewport} />
        </div>
        {marks.problem && (
          <p class="note" role="alert">
            {marks.problem}
          </p>
        )}
        <Stage
          {...{ box, viewport, marks, classes, isHidden, onGrow }}
          pen={{ className, erases }}
          brushRadius={isBrush ? brushRadii[brush] : undefined}
        />
      </div>
      <div class="levels card">
        <b>{isBrush ? 'Brush' : 'Region'}</b>
        <input
          type="range"
          aria-label="Size"
          max={steps - 1}
          value={step}
          disabled={!onGrow}
          style={{ '--filled': `${(100 * step) / Math.max(1, steps - 1)}%` }}
          onInput={({ currentTarget }) => onGrow?.(currentTarget.valueAsNumber - step)}
        />
        <output>{isBrush || area === undefined ? '' : counted(area, 'pixel')}</output>
      </div>
      <aside>
        <LabelPanel picture={picture} limit={limit} />
        <ClassPanel
          {...{ classes, className, marks }}
          onChoose={(name) => use({ className: name, added: [...new Set([...tools.added, name])] })}
        />
        <Help />
      </aside>
    </div>
  );
}

export function MarkView(props: MarkProps) {
  const { sheet, picture, onShow } = props;
  const place = sheet.ids.indexOf(picture.id);
  const [previous, next] = [sheet.ids[place - 1], sheet.ids[place + 1]];
  const turnTo = (id?: string) => () => id && replace(sheetLink(sheet.key, id));
  useKeys({ ArrowLeft: turnTo(previous), ArrowRight: turnTo(next) });
  useLayoutEffect(() => onShow(picture.id), [picture.id]);
  return (
    <div class="frame marking">
      <header class="title">
        <h1>
          <a href={sheetLink(sheet.key)} title="Back (Esc)">
            {sheet.title}
          </a>
          <ChevronRight />
          <span class="name">{picture.name}</span>
          {picture.kind && <KindBadge kind={picture.kind} />}
        </h1>
        <div class="pages">
          {place >= 0 && (
            <span class="dim number">
              {grouped(place + 1)} of {grouped(sheet.ids.length)}
            </span>
          )}
          <button type="button" disabled={!previous} title="Previous (←)" onClick={turnTo(previous)}>
            <ChevronLeft /> Previous
          </button>
          <button type="button" disabled={!next} title="Next (→)" onClick={turnTo(next)}>
            Next <ChevronRight />
          </button>
        </div>
      </header>
      <Marker key={picture.id} {...props} />
    </div>
  );
}
