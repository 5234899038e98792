// What both soaks do: post as a camera's software would, and print what broke the promise.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../test/support/until.ts';
import { printTable } from '../support/report.ts';

/** Tries until the feed says that it has the frame, and gives that answer. */
export function postUntilTaken(url: string, request: RequestInit) {
  let refusal = 'no answer';
  async function attempt() {
    const answer = await fetch(url, { method: 'POST', ...request }).catch(() => undefined);
    const text = await answer?.text().catch(() => '');
    // While the folder is away a file cannot be found.
    if (answer && ![404, 503].includes(answer.status) && !answer.ok) throw new Error(`A post was refused: ${text}`);
    refusal = text || refusal;
    return answer?.ok && text ? JSON.parse(text) : sleep(500, false);
  }
  return until(`${url} to be taken`, attempt, 300_000).catch((cause: unknown) => {
    throw new Error(`${url} last gave ${refusal}`, { cause });
  });
}

/** The key makes a repeated post the same frame. */
export const postPicture = (port: number, index: number, body: Buffer, wait = 30) =>
  postUntilTaken(`http://127.0.0.1:${port}/images?name=${index}.png&item=${index}&wait=${wait}`, {
    body,
    headers: { 'Idempotency-Key': `${index}` },
  });

/** Each finding is a list of what breaks the promise. Says whether all are empty. */
export function printFindings(title: string, findings: Record<string, unknown[]>): boolean {
  const rows = Object.entries(findings).map(([what, found]) => ({
    what,
    found: found.length,
    target: 0,
    'such as': found.slice(0, 3).join(', '),
  }));
  printTable(title, rows);
  return rows.every(({ found }) => found === 0);
}

export function printWarnings(outputs: { stderr: string }[]): void {
  const lines = outputs.flatMap(({ stderr }) => stderr.split('\n'));
  const warnings = lines.filter((text) => text && !/"level":"info"|Waiting for/.test(text));
  console.error(warnings.slice(0, 40).join('\n'));
}
