// The measures on real images. `segmenter` takes paths and yields a result for each.
import { basename } from 'node:path';
import { readImage } from 'segline';
import { globSync } from 'tinyglobby';
import { dataPath } from '../../test/support/data.ts';
import { against, agreement } from '../../test/support/measures.ts';
import { median } from '../support/report.ts';
import { fruitColours, fruitMask } from './fruit-mask.ts';

export const find = (pattern) => globSync(pattern, { cwd: dataPath(), absolute: true }).sort();
export const meanOf = (items, valueOf) => items.reduce((sum, item) => sum + Number(valueOf(item)), 0) / items.length;

async function firstBand(path) {
  const { data, bands } = await readImage(path);
  return bands === 1 ? data : data.filter((_, index) => index % bands === 0);
}

export async function photographs(segmenter, paths) {
  const scores = [];
  for await (const { path, labels } of segmenter(paths)) {
    const truths = await Promise.all(find(path.replace(/jpg$/, 'truth*.png')).map(firstBand));
    scores.push(truths.map((truth) => agreement(labels, truth)));
  }
  const mean = (name) => meanOf(scores, (byTruth) => meanOf(byTruth, (score) => score[name]));
  return { covering: mean('covering'), rand: mean('rand'), variation: mean('variation') };
}

export async function tiles(segmenter, paths) {
  const all = [];
  for await (const result of segmenter(paths)) {
    const { path, regionCount, salientCount, status } = result;
    const mask = (await firstBand(path.replace(/jpg$/, 'mask.png'))).map((value) => Number(value > 127));
    all.push({ kind: basename(path).split('_')[0], regionCount, salientCount, status, ...against(mask, result) });
  }
  const faulty = all.filter(({ kind }) => kind !== 'free');
  const sound = all.filter(({ kind }) => kind === 'free');
  const small = all.filter(({ kind }) => kind === 'blowhole' || kind === 'crack');
  return {
    isolated: meanOf(faulty, ({ isolated }) => isolated),
    regions: median(faulty.map(({ regionCount }) => regionCount)),
    smallIsolated: meanOf(small, ({ isolated }) => isolated),
    smallMarked: meanOf(small, ({ marked }) => marked),
    marked: meanOf(faulty, ({ marked }) => marked),
    falseAlarms: meanOf(sound, ({ salientCount }) => salientCount > 0),
    discarded: meanOf(all, ({ status }) => status === 'discarded'),
  };
}

/** The kiwis and the sound lemons have a mask. */
export async function maskOf(path) {
  const isKiwi = basename(path).startsWith('kiwi');
  if (!isKiwi && !/^(good|healthy)/.test(basename(path))) return undefined;
  return fruitMask(await readImage(path), isKiwi ? fruitColours.kiwi : fruitColours.lemon);
}

export async function fruit(segmenter, paths) {
  const shares = [];
  const soundLemons = [];
  let discarded = 0;
  for await (const result of segmenter(paths)) {
    const { path, status } = result;
    discarded += Number(status === 'discarded');
    const mask = await maskOf(path);
    if (mask) shares.push(against(mask, result).largestShare);
    if (!mask || basename(path).startsWith('kiwi')) continue;
    soundLemons.push({ onFruit: against(mask, result).marked, anywhere: result.salientCount > 0 });
  }
  return {
    leastShare: Math.min(...shares),
    whole: meanOf(shares, (share) => share >= 0.85),
    alarmsOnFruit: meanOf(soundLemons, ({ onFruit }) => onFruit),
    alarmsAnywhere: meanOf(soundLemons, ({ anywhere }) => anywhere),
    discarded,
  };
}
