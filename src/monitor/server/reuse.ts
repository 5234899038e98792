import type { Context } from 'hono';
import pTimeout from 'p-timeout';

/** Shares a call that is under way, and its answer for `ms()` after, so that many pages cost no more than one. */
export function reused<Answer>(call: () => Promise<Answer>, ms: () => number): () => Promise<Answer> {
  let answer: Promise<Answer> | undefined;
  let settledAt = 0;
  return () => {
    if (!answer || performance.now() - settledAt >= ms()) {
      settledAt = Number.POSITIVE_INFINITY;
      answer = call().finally(() => (settledAt = performance.now()));
    }
    return answer;
  };
}

/** Keeps the latest answer for as long as it is asked for under the same key. */
export function lastAnswer<Answer>(): (key: unknown[], compute: () => Answer) => Answer {
  let kept: { key: string; answer: Answer } | undefined;
  return (parts, compute) => {
    const key = JSON.stringify(parts);
    if (kept?.key !== key) kept = { key, answer: compute() };
    return kept.answer;
  };
}

/** Gives nothing for what takes longer than `ms`, which goes on. */
export const ifReadyWithin = <Answer>(milliseconds: number, answer: Promise<Answer>) =>
  pTimeout(answer, { milliseconds, message: false });

const patienceMs = 3000;

/** A long record or a slow store is answered with 202 for now, so that the browser never takes old figures for new. */
export const promptly = (report: (c: Context) => Promise<object>) => async (c: Context) => {
  const ready = await ifReadyWithin(patienceMs, report(c));
  return ready ? c.json(ready) : c.body(null, 202);
};
