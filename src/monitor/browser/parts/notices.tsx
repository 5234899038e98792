import { ArrowRight, Check, Copy, Images, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useEffect, useErrorBoundary, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../shared/contracts/errors.ts';
import { quoted } from '../../../shared/service/words.ts';
import type { Progress, StoreState } from '../../server/api.ts';
import { withQuery } from '../route.ts';

/** Fills a space that has nothing to show. */
export function Empty(props: { icon: LucideIcon; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <span class="emblem">
        <props.icon />
      </span>
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

/** Stands in for a view whose answer has not come. */
export function Awaited({ problem }: { problem?: string }) {
  if (!problem) {
    return (
      <div class="awaited" role="status">
        <LoaderCircle /> Reading the record…
      </div>
    );
  }
  return (
    <Empty icon={TriangleAlert} title="This cannot be shown">
      <p role="alert">{problem}</p>
      <a class="button" href="#/runs">
        See all runs
      </a>
    </Empty>
  );
}

const retryAfterMs = 3000;

/** A view that throws would otherwise stand still as it was last drawn, though the line may have stopped since. */
export function Guarded({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary(console.error) as [unknown, () => void];
  useEffect(() => {
    const timer = error ? setTimeout(retry, retryAfterMs) : undefined;
    addEventListener('hashchange', retry);
    return () => {
      clearTimeout(timer);
      removeEventListener('hashchange', retry);
    };
  }, [error]);
  return error ? <Awaited problem={`The page could not draw this. ${messageOf(error)}`} /> : children;
}

export function NoRuns({ store, absence }: StoreState) {
  return (
    <Empty icon={absence ? TriangleAlert : Images} title={absence ? 'The store is not there' : 'No frames yet'}>
      <p role={absence ? 'alert' : undefined}>
        {absence ?? `${store} holds no runs. If it should, check --out and that its disk or share is mounted.`}
      </p>
      <p>This page fills by itself as soon as a frame reaches the store.</p>
      <h3>Follow a camera's folder</h3>
      <Command text={`segline feed FOLDER --out ${quoted(store)}`} />
      <h3>Segment a set of images</h3>
      <Command text={`segline run FOLDER --out ${quoted(store)}`} />
    </Empty>
  );
}

export function Steps({ steps, movedTo }: Pick<Progress, 'steps' | 'movedTo'>) {
  if (movedTo) {
    return (
      <p class="step">
        <a class="button" href={withQuery('#/', { run: movedTo })}>
          Its folder's feed now writes to the run {movedTo} <ArrowRight />
        </a>
      </p>
    );
  }
  return steps.map(({ purpose, command }) => (
    <div key={command} class="step">
      <p>{purpose}:</p>
      <Command text={command} />
    </div>
  ));
}

export function Command({ text }: { text: string }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState<string>();
  async function copy() {
    // Over plain HTTP a browser gives the page no clipboard, and the selection is then ready for Ctrl+C.
    getSelection()?.selectAllChildren(code.current as HTMLElement);
    if (!isSecureContext) return;
    await navigator.clipboard.writeText(text);
    setCopied(text);
  }
  return (
    <div class="command">
      <code ref={code}>{text}</code>
      <button type="button" aria-label="Copy the command" title="Copy" onClick={() => void copy().catch(() => {})}>
        {copied === text ? <Check /> : <Copy />}
      </button>
    </div>
  );
}
