import { useEffect, useState } from 'preact/hooks';

export interface Asked<Value> {
  value?: Value;
  /** The server's own words. */
  problem?: string;
}

/** Rejects only where the server cannot be reached. */
export async function ask<Value>(path: string, read: (response: Response) => Promise<Value>, signal: AbortSignal) {
  const response = await fetch(`api/${path}`, { signal });
  const asked: Asked<Value> = {};
  if (!response.ok) asked.problem = ((await response.json()) as { error: { message: string } }).error.message;
  // 202 and 204 have no body.
  else if (response.status === 200) asked.value = await read(response);
  return asked;
}

/** Calls `step` again `everyMs` after each call ends, while the page is in view, until it gives `'done'`. */
export function repeat(everyMs: number, step: (signal: AbortSignal) => Promise<'done' | void>): () => void {
  const stopped = new AbortController();
  let timer: ReturnType<typeof setTimeout>;
  const turn = async () => {
    const ending = document.hidden ? undefined : await step(stopped.signal).catch(() => {});
    if (ending !== 'done' && !stopped.signal.aborted) timer = setTimeout(() => void turn(), everyMs);
  };
  void turn();
  return () => {
    stopped.abort();
    clearTimeout(timer);
  };
}

// A request that a broken network swallowed must not end the updates.
const answerWithinMs = 20_000;

/** The last answer stays while the next is on its way, and through a lost connection. */
export function usePolled<Value>(path: string, everyMs: number, isFinal?: (value: Value) => boolean): Asked<Value> {
  const [asked, setAsked] = useState<Asked<Value>>({});
  useEffect(() => {
    let lastText: string | undefined;
    return repeat(everyMs, async (stopped) => {
      const signal = AbortSignal.any([stopped, AbortSignal.timeout(answerWithinMs)]);
      const { value: text, problem } = await ask(path, (response) => response.text(), signal);
      if (text && text === lastText) return;
      lastText = text;
      const value = text ? (JSON.parse(text) as Value) : undefined;
      setAsked({ value, problem });
      if (value && isFinal?.(value)) return 'done';
    });
  }, [path]);
  return asked;
}
