// Goods with a model, for the benchmarks of a live line.
import { mkdtempSync, readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { dataPath, hasData } from '../../test/support/data.ts';
import { scratch, timed } from '../support/archives.ts';

async function goodsIn(top: string) {
  const model = join(mkdtempSync(join(scratch, 'model-')), 'first.json');
  await timed(['teach', join(top, 'teach'), '--model', model]);
  const read = (kind: string) =>
    globSync(`check/${kind}/*`, { cwd: top, absolute: true })
      .sort()
      .map((path) => readFileSync(path));
  return { examples: join(top, 'teach'), model, sound: read('sound'), faulty: read('faulty') };
}
export type Goods = Awaited<ReturnType<typeof goodsIn>>;

/** Simulated oranges, as JPEG. */
export async function oranges(width: number, height: number): Promise<Goods> {
  const top = mkdtempSync(join(scratch, 'oranges-'));
  const look = ['--examples', '--width', `${width}`, '--height', `${height}`];
  await Promise.all([
    timed(['simulate', join(top, 'teach'), ...look, '--count', '20']),
    timed(['simulate', join(top, 'check'), ...look, '--count', '10', '--seed', '2']),
  ]);
  for (const path of globSync('*/{sound,faulty,empty}/*.png', { cwd: top, absolute: true })) {
    // The first bytes decide a file's format, and its mask keeps the name.
    await sharp(readFileSync(path)).jpeg({ quality: 92 }).toFile(path);
  }
  return goodsIn(top);
}

/** Real lemons of 300 × 300 where they are at hand. */
export const smallGoods = () => (hasData ? goodsIn(dataPath('lines', 'lemons')) : oranges(300, 300));

const agent = new Agent({ keepAlive: true });

/** `fetch` would cost a small frame's client a share of what is measured. */
export function postPicture(url: string, picture: Uint8Array, headers = {}, query = '') {
  return new Promise<Record<string, string>>((resolve, reject) => {
    const post = request(`${url}/images?name=shot.jpg${query}`, { method: 'POST', agent, headers }, (answer) => {
      const refuse = (body: unknown) => Promise.reject(new Error(JSON.stringify(body)));
      resolve(json(answer).then((body) => (answer.statusCode === 200 ? (body as never) : refuse(body))));
    });
    post.on('error', reject).end(picture);
  });
}
