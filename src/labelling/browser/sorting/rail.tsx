import { RefreshCw, TriangleAlert } from 'lucide-preact';
import { Fragment } from 'preact';
import { useKeys } from '../../../monitor/browser/keys.ts';
import { go } from '../../../monitor/browser/route.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import type { Sheet } from '../../sheets.ts';
import { KindBar } from '../parts/kinds.tsx';
import { pictureAddress, type View } from '../session.ts';
import { Thumbnail } from './tile.tsx';
import { sheetLink } from './use-sheets.ts';

interface RailProps {
  view: View;
  sheets: Sheet[];
  current?: string;
  regroup?: () => void;
}

function Notes({ view: { unreadable, warnings, taught } }: { view: View }) {
  const notes = [...unreadable.reasons, ...warnings, ...(taught?.warnings ?? [])];
  if (notes.length === 0) return null;
  return (
    <details class="notes">
      <summary class="warn toned">
        <TriangleAlert />
        {unreadable.count > 0 ? `${counted(unreadable.count, 'file')} not read` : counted(notes.length, 'note')}
      </summary>
      {notes.map((note) => (
        <small key={note}>{note}</small>
      ))}
    </details>
  );
}

export function Rail({ view, sheets, current, regroup }: RailProps) {
  function step(by: number): void {
    const next = sheets[sheets.findIndex(({ key }) => key === current) + by];
    if (next) go(sheetLink(next.key));
  }
  useKeys({ n: () => step(1), p: () => step(-1) });
  return (
    <nav class="rail" aria-label="Sheets">
      {view.unread !== undefined && (
        <small role="status">
          {grouped(view.pictures.size)} read, {grouped(view.unread)} to go
          <progress value={view.pictures.size} max={view.pictures.size + view.unread} />
        </small>
      )}
      {regroup && (
        <button type="button" onClick={regroup}>
          <RefreshCw /> Group the rest too
        </button>
      )}
      <Notes view={view} />
      {sheets.map(({ key, section, title, ids }, place) => (
        <Fragment key={key}>
          {section !== sheets[place - 1]?.section && <h2>{section}</h2>}
          <a href={sheetLink(key)} aria-current={key === current ? 'page' : undefined} title="Next (N), previous (P)">
            {[ids[0], ids[ids.length >> 1]].map((id = '', side) => (
              <Thumbnail key={side} address={pictureAddress(id, 'thumbnail')} name={view.pictures.get(id)?.name} />
            ))}
            <span>
              <b class="name">{title}</b>
              <span class="dim number">{grouped(ids.length)}</span>
              <KindBar ids={ids} pictures={view.pictures} />
            </span>
          </a>
        </Fragment>
      ))}
    </nav>
  );
}
