import { useEffect, useState } from 'preact/hooks';

export interface Asked<Value> {
  value?: Value;
  /** The server's own words. */
  problem?: string;
}

/** Rejects only where the server cannot be reached, or refuses the token. */
export async function ask<Value>(path: string, read: (response: Response) => Promise<Value>, signal: AbortSignal) {
  const response = await fetch(`api/${path}`, { signal });
  // The banner of the connection tells of a token that has changed.
  if (response.status === 401) throw new Error('The token was refused.');
  const asked: Asked<Value> = {};
  if (!response.ok) asked.problem = ((await response.json()) as { error: { message: string } }).error.message;
  // 202 and 204 have no body.
  else if (response.status === 200) asked.value = await read(response);
  return asked;
}

/** Calls `step` again and again while the page is in view. `pauseMs` gives each pause, or nothing for the end. */
export function repeat(step: (signal: AbortSignal) => Promise<void>, pauseMs: () => number | undefined): () => void {
  const stopped = new AbortController();
  let timer: ReturnType<typeof setTimeout>;
  const turn = async () => {
    if (!document.hidden) await step(stopped.signal).catch(() => {});
    const pause = pauseMs();
    if (pause !== undefined && !stopped.signal.aborted) timer = setTimeout(() => void turn(), pause);
  };
  void turn();
  return () => {
    stopped.abort();
    clearTimeout(timer);
  };
}

// A request that a broken network swallowed must not end the updates.
const answerWithinMs = 20_000;

/** The last answer stays while the next is on its way, and through a lost connection. `isCurrent`: it is for this path. */
export function usePolled<Value>(path: string | undefined, pauseMsAfter: (value?: Value) => number | undefined) {
  const [asked, setAsked] = useState<Asked<Value> & { path?: string }>({});
  useEffect(() => {
    if (!path) return;
    let last: { text?: string; value?: Value } = {};
    const poll = async (stopped: AbortSignal) => {
      const signal = AbortSignal.any([stopped, AbortSignal.timeout(answerWithinMs)]);
      const { value: text, problem } = await ask(path, (response) => response.text(), signal);
      if (text && text === last.text) return;
      last = { text, value: text ? (JSON.parse(text) as Value) : undefined };
      setAsked({ value: last.value, problem, path });
    };
    return repeat(poll, () => pauseMsAfter(last.value));
  }, [path]);
  return { ...asked, isCurrent: asked.path === path };
}
