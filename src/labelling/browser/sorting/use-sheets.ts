// Keeps the pictures still under the user's hands, while the server goes on reading and judging.
import { useMemo, useRef, useState } from 'preact/hooks';
import type { Groups } from '../../api.ts';
import { type Sheet, sheetsOf } from '../../sheets.ts';
import type { View } from '../session.ts';

export const sheetLink = (key: string, id?: string) => `#/${key}${id ? `/${id}` : ''}`;

/** The open sheet follows the server until `hold` is called, and then keeps its pictures until another is opened. */
export function useSheets(view: View, limit: number, key?: string) {
  const { pictures, runLimit, taught } = view;
  const [heldGroups, setHeldGroups] = useState<Groups>();
  const groups = heldGroups ?? view.groups;
  const sheets = useMemo(() => sheetsOf({ pictures, groups, limit, runLimit }), [pictures, groups, limit, runLimit]);

  const held = useRef<{ key?: string; model?: number; sheet: Sheet }>(undefined);
  const isOutdated = held.current?.sheet.section === 'Worth a look' && held.current.model !== taught?.number;
  if (held.current?.key !== key || isOutdated) held.current = undefined;
  const sheet =
    held.current?.sheet ??
    sheets.find((each) => each.key === key) ??
    sheets.find(({ section }) => section !== 'Worth a look');

  return {
    sheets,
    sheet,
    hold: () => {
      held.current = sheet && { key, model: taught?.number, sheet };
      if (groups.groups.length > 0) setHeldGroups(groups);
    },
    /** Given while the server has newer groups. */
    regroup:
      groups === view.groups
        ? undefined
        : () => {
            held.current = undefined;
            setHeldGroups(undefined);
          },
  };
}
