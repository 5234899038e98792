import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodePng } from '../../src/imaging/encode.ts';
import { simulateExample } from '../../src/simulator/examples.ts';
import { filesUnder } from '../support/labelling.ts';
import { startServing } from '../support/monitor.ts';
import { until } from '../support/until.ts';

export const size = { width: 128, height: 128 };

/** PNG files such as `sound-3.png`, under `folder`. */
export const simulatedFiles = (folder: string, counts: { sound?: number; faulty?: number; empty?: number }, seed = 1) =>
  Object.fromEntries(
    Object.entries(counts).flatMap(([kind, count], place) =>
      Array.from({ length: count }, (_, index) => [
        `${folder}/${kind}-${index}.png`,
        encodePng(simulateExample(kind as 'sound', { ...size, seed, index: 100 * place + index }).image),
      ]),
    ),
  );

/** Each file's digest, by its path. */
export const contentsOf = (folder: string) =>
  Object.fromEntries(
    filesUnder(folder).map((path) => [
      path,
      createHash('sha256')
        .update(readFileSync(join(folder, path)))
        .digest('hex'),
    ]),
  );

/** `segline label`, once it has read everything. */
export async function startLabelling(cwd: string, words = 'source --examples examples') {
  const server = await startServing(['label', ...words.split(' '), '--concurrency', '1'], { cwd });
  const isIdle = (state) => state.unread === undefined && state.teaching === undefined && !state.taught?.unjudged;
  const idle = () => until('the server to be idle', () => server.api('state').then((state) => isIdle(state) && state));
  async function post(path: string, body = {}, headers = {}) {
    const response = await fetch(`${server.url}/api/${path}`, { method: 'POST', body: JSON.stringify(body), headers });
    return { status: response.status, ...(await response.json()) };
  }
  const { pictures } = await idle();
  const idsOf = (start: string) => pictures.filter(({ name }) => name.startsWith(start)).map(({ id }) => id);
  const label = (start: string, kind: string | null) => post('labels', { ids: idsOf(start), kind });
  return { ...server, idle, post, idsOf, label };
}
