import { useState } from 'preact/hooks';
import type { Sheet } from '../../sheets.ts';

export type Selection = ReturnType<typeof useSelection>;

interface Chosen {
  key?: string;
  ids: ReadonlySet<string>;
  cursor?: string;
}

/** The chosen pictures of a sheet, and the one that the keyboard is at. `onUse` hears of each change. */
export function useSelection(sheet: Sheet | undefined, onUse: () => void) {
  const [kept, setKept] = useState<Chosen>({ ids: new Set() });
  const { key, ids: all = [] } = sheet ?? {};
  const chosen: Chosen = kept.key === key ? kept : { ids: new Set() };
  const cursor = Math.max(0, all.indexOf(chosen.cursor ?? ''));
  function change(news: Partial<Chosen>): void {
    onUse();
    setKept({ ...chosen, key, ...news });
  }
  return {
    ids: chosen.ids,
    /** Its place in the sheet. */
    cursor,
    /** Only those of the sheet, which may have changed beneath them. */
    selected: chosen.ids.size > 0 ? all.filter((id) => chosen.ids.has(id)) : [],
    moveTo: (id: string) => change({ cursor: id }),
    select: (ids: string[], at = cursor) => change({ ids: new Set(ids), cursor: all[at] }),
    toggle(at: number) {
      const [id = '', ids] = [all[at], new Set(chosen.ids)];
      if (!ids.delete(id)) ids.add(id);
      change({ ids, cursor: id });
    },
    /** Adds all from the cursor to this place. */
    extendTo: (at: number) =>
      change({
        ids: new Set([...chosen.ids, ...all.slice(Math.min(at, cursor), Math.max(at, cursor) + 1)]),
        cursor: all[at],
      }),
  };
}
