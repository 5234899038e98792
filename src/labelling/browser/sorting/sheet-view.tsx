import { ScanSearch, SquareDashedMousePointer, WandSparkles, ZoomIn, ZoomOut } from 'lucide-preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ExampleKind } from '../../../grading/examples.ts';
import { useKeys } from '../../../monitor/browser/keys.ts';
import { go } from '../../../monitor/browser/route.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import type { Picture } from '../../api.ts';
import type { Sheet } from '../../sheets.ts';
import { LabelButtons } from '../parts/kinds.tsx';
import { label, type View } from '../session.ts';
import { useGrid } from './grid.ts';
import type { Selection } from './selection.ts';
import { Tile } from './tile.tsx';
import { sheetLink } from './use-sheets.ts';

const tileSizes = [5.5, 7, 8.5, 12, 17, 26];
let lastSize = 2;

interface SheetProps {
  view: View;
  sheet: Sheet;
  selection: Selection;
  limit: number;
  /** Given once there is a model. */
  objects?: { areShown: boolean; toggle: () => void };
}

export function SheetView({ view, sheet, selection, limit, objects }: SheetProps) {
  const { ids } = sheet;
  const { cursor, selected } = selection;
  const box = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState(lastSize);
  const grid = useGrid(box, ids.length, tileSizes[size] as number);
  const isOpen = (id: string) => !view.pictures.get(id)?.kind;
  const open = (at: number) => go(sheetLink(sheet.key, ids[at]));
  useLayoutEffect(() => {
    if (!grid.isMeasured) return;
    grid.reveal(cursor);
    box.current?.focus();
  }, [grid.isMeasured, size]);

  function resize(by: number): void {
    lastSize = Math.max(0, Math.min(tileSizes.length - 1, size + by));
    setSize(lastSize);
  }

  function move(by: number, isExtending = false): void {
    const at = Math.max(0, Math.min(ids.length - 1, cursor + by));
    if (isExtending) selection.extendTo(at);
    else selection.moveTo(ids[at] as string);
    grid.reveal(at);
    box.current?.focus();
  }

  // The first press takes only what the user has seen.
  const openAmong = (some: string[]) => (ids.some(isOpen) ? some.filter(isOpen) : some);
  const inView = openAmong(ids.slice(...grid.seen));
  const isViewTaken = inView.every((id) => selection.ids.has(id));
  const selectMore = () => selection.select([...selected, ...(isViewTaken ? openAmong(ids) : inView)]);

  function labelChosen(kind?: ExampleKind): void {
    if (selected.length === 0) {
      label(ids.slice(cursor, cursor + 1), kind);
      return move(kind ? 1 : 0);
    }
    label(selected, kind);
    const next = ids.findIndex((id, at) => at >= grid.seen[0] && isOpen(id) && !selection.ids.has(id));
    selection.select([], next < 0 ? cursor : next);
    if (next >= 0) grid.reveal(next, true);
  }

  const steps = { Left: -1, Right: 1, Up: -grid.columns, Down: grid.columns };
  useKeys({
    ...Object.fromEntries(
      Object.entries(steps).flatMap(([arrow, by]) => [
        [`Arrow${arrow}`, () => move(by)],
        [`Shift+Arrow${arrow}`, () => move(by, true)],
      ]),
    ),
    a: selectMore,
    m: () => open(cursor),
    Escape: () => selection.select([]),
    '+': () => resize(1),
    '=': () => resize(1),
    '-': () => resize(-1),
  });
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter') open(cursor);
    if (event.key !== ' ') return;
    event.preventDefault();
    selection.toggle(cursor);
  }

  return (
    <section class="sheet card">
      <header>
        <h1>
          {sheet.title} <span class="dim">{counted(ids.length, 'picture')}</span>
        </h1>
        <p class="dim">{sheet.advice}</p>
        <div class="toolbar">
          {objects && (
            <button type="button" aria-pressed={objects.areShown} onClick={objects.toggle}>
              <ScanSearch /> Objects <kbd>O</kbd>
            </button>
          )}
          <div class="choices" role="group" aria-label="Size">
            <button type="button" aria-label="Smaller" title="Smaller pictures (−)" onClick={() => resize(-1)}>
              <ZoomOut />
            </button>
            <button type="button" aria-label="Larger" title="Larger pictures (+)" onClick={() => resize(1)}>
              <ZoomIn />
            </button>
          </div>
        </div>
      </header>
      <div
        class="tiles"
        ref={box}
        role="listbox"
        aria-label={sheet.title}
        aria-multiselectable
        aria-activedescendant={`tile-${ids[cursor]}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div style={grid.style}>
          {ids.slice(...grid.drawn).map((id, offset) => {
            const at = grid.drawn[0] + offset;
            return (
              <Tile
                key={id}
                picture={view.pictures.get(id) as Picture}
                limit={limit}
                showsRun={sheet.section === 'The run' || !view.taught}
                showsObjects={Boolean(objects?.areShown)}
                isSelected={selection.ids.has(id)}
                isAtCursor={at === cursor}
                onClick={({ shiftKey }) => (shiftKey ? selection.extendTo(at) : selection.toggle(at))}
                onOpen={() => open(at)}
              />
            );
          })}
        </div>
      </div>
      <footer class="toolbar">
        <button type="button" onClick={selectMore} title="Selects the pictures that have no label">
          <SquareDashedMousePointer /> {isViewTaken ? 'Select all' : 'Select in view'} <kbd>A</kbd>
        </button>
        <button type="button" onClick={() => open(cursor)} title="Opens the picture. A double click does too.">
          <WandSparkles /> Mark <kbd>M</kbd>
        </button>
        <span class={selected.length > 0 ? 'chosen-count' : 'dim'} role="status">
          {selected.length > 0 ? `${grouped(selected.length)} selected` : 'This picture'}
        </span>
        <LabelButtons onLabel={labelChosen} />
      </footer>
    </section>
  );
}
