import { useLayoutEffect } from 'preact/hooks';

const sliderKeys = /^(Arrow|Page|Home|End)/;

function belongsToField({ target, key }: KeyboardEvent): boolean {
  if (target instanceof HTMLInputElement && target.type === 'range') return sliderKeys.test(key);
  return target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
}

/** Shortcuts for the whole page, by `KeyboardEvent.key`. An arrow with Shift is `Shift+ArrowLeft`. */
export function useKeys(actions: Record<string, () => unknown>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
      const action = actions[key.length === 1 ? key.toLowerCase() : `${shiftKey ? 'Shift+' : ''}${key}`];
      if (!action || ctrlKey || metaKey || altKey || belongsToField(event)) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}
