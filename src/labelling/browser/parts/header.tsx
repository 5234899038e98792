import { ArrowRight, KeyRound, Redo2, TriangleAlert, Undo2 } from 'lucide-preact';
import { useEffect } from 'preact/hooks';
import { useKeys } from '../../../monitor/browser/keys.ts';
import { Brand } from '../../../monitor/browser/parts/header.tsx';
import { act, dismissProblem, giveToken, type View } from '../session.ts';

/** `useKeys` leaves keys with Ctrl to the browser, which has no use for these outside a field. */
function onUndoKey({ key, ctrlKey, metaKey, shiftKey, target }: KeyboardEvent): void {
  const isTyping = target instanceof HTMLInputElement && target.type !== 'range';
  if ((ctrlKey || metaKey) && key.toLowerCase() === 'z' && !isTyping) act(shiftKey ? 'redo' : 'undo');
}

export function Header({ view: { places, undo, redo, isSaving } }: { view: View }) {
  useKeys({ z: () => act('undo'), y: () => act('redo') });
  useEffect(() => addEventListener('keydown', onUndoKey), []);
  return (
    <header class="top">
      <Brand href="#/" />
      <p class="places dim">
        {places.source && (
          <>
            <span class="name" title={places.source}>
              {places.source}
            </span>
            <ArrowRight />
          </>
        )}
        <span class="name" title={places.examples}>
          {places.examples}
        </span>
      </p>
      <span class={`connection ${isSaving ? 'warn' : 'quiet'}`} role="status">
        {isSaving ? 'Saving' : 'Saved'}
      </span>
      <div class="history">
        <button type="button" disabled={!undo} title={undo && `Undo ${undo}`} onClick={() => act('undo')}>
          <Undo2 /> Undo <kbd>Z</kbd>
        </button>
        <button
          type="button"
          aria-label="Redo"
          disabled={!redo}
          title={redo && `Redo ${redo} (Y)`}
          onClick={() => act('redo')}
        >
          <Redo2 />
        </button>
      </div>
    </header>
  );
}

export function Problem({ text }: { text: string }) {
  return (
    <p class="lost" role="alert">
      <TriangleAlert /> <strong>That was not saved.</strong> {text}
      <button type="button" onClick={dismissProblem}>
        Close
      </button>
    </p>
  );
}

export function TokenForm() {
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    giveToken(new FormData(event.target as HTMLFormElement).get('token') as string);
  }
  return (
    <form class="lost" onSubmit={onSubmit}>
      <KeyRound /> <strong>Changes need the server's token.</strong>
      <input class="field" name="token" type="password" aria-label="Token" pattern="[!-~]+" required />
      <button type="submit">Save my changes</button>
    </form>
  );
}
