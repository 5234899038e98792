// Two runs side by side, a row for each frame, the most changed first.
import { pMapIterable } from 'p-map';
import { frameKey } from '../../shared/contracts/frame.ts';
import { hasResult, type ResultSummary, resultOf } from '../../shared/contracts/result.ts';
import type { Run } from '../record/run-file.ts';
import type { Entry, RunIndex } from '../record/run-index.ts';
import { agreement } from './agreement.ts';
import { type Cell, identityColumns, readsAhead, type Table } from './tables.ts';

export type LabelDecoder = (file: { name: string; bytes: Uint8Array }) => Promise<ArrayLike<number>>;

interface Pair {
  own?: Entry;
  other?: Entry;
  agreement?: number;
}

const compared = ['S', 'regionCount', 'salientArea'] as const;

const standing = ({ entries }: RunIndex) =>
  new Map([...entries].filter(([, { outcome }]) => outcome?.status !== 'superseded'));

/** The same frame in both runs, else the latest version of the same input that is left in each. */
function pairUp(own: RunIndex, other: RunIndex): Pair[] {
  const [owns, others] = [standing(own), standing(other)];
  const onlyInOther = [...others.values()].filter(({ frame }) => !owns.has(frame.id));
  const byInput = new Map(onlyInOther.map((entry) => [entry.frame.input, entry]));
  const unpaired = new Set(onlyInOther);
  const pairs = [...owns.values()].reverse().map((entry): Pair => {
    const sameInput = byInput.get(entry.frame.input);
    const partner = others.get(entry.frame.id) ?? (sameInput && unpaired.delete(sameInput) ? sameInput : undefined);
    return { own: entry, other: partner };
  });
  return [...pairs.reverse(), ...[...unpaired].map((entry) => ({ other: entry }))];
}

async function readLabels({ store, name }: Run, { frame, outcome }: Entry) {
  const key = frameKey(name, frame, (outcome as ResultSummary).labels);
  const bytes = await store.get(key);
  return bytes && { name: store.addressOf(key), bytes };
}

function changeIn(measure: (typeof compared)[number], { own, other }: Pair): number | undefined {
  const [now, before] = [resultOf(own?.outcome), resultOf(other?.outcome)];
  return now && before && now[measure] - before[measure];
}

/** Falling: a result that only one of the runs got, then how far the labels differ, then frames that one run lacks. */
function rankOf(pair: Pair): number[] {
  if (!pair.own?.outcome || !pair.other?.outcome) return [-1];
  if (hasResult(pair.own.outcome) !== hasResult(pair.other.outcome)) return [1];
  return [0, 1 - (pair.agreement ?? 1), ...compared.map((measure) => Math.abs(changeIn(measure, pair) ?? 0))];
}

export async function comparisonTable(own: RunIndex, other: RunIndex, decode: LabelDecoder): Promise<Table> {
  async function measure(pair: Pair): Promise<Pair> {
    const [now, before] = [resultOf(pair.own?.outcome), resultOf(pair.other?.outcome)];
    if (!now || !before || now.width !== before.width || now.height !== before.height) return pair;
    const [first, second] = await Promise.all([
      readLabels(own.run, pair.own as Entry),
      readLabels(other.run, pair.other as Entry),
    ]);
    if (!first || !second) return pair;
    const isSame = first.bytes.equals(second.bytes);
    return { ...pair, agreement: isSame ? 1 : agreement(...(await Promise.all([decode(first), decode(second)]))) };
  }

  const ranked: { pair: Pair; rank: number[] }[] = [];
  for await (const pair of pMapIterable(pairUp(own, other), measure, { concurrency: readsAhead }))
    ranked.push({ pair, rank: rankOf(pair) });
  ranked.sort((a, b) => a.rank.reduce((order, value, place) => order || (b.rank[place] ?? 0) - value, 0));

  const identity = identityColumns([...own.entries.values(), ...other.entries.values()]);
  const statusOf = (entry?: Entry) => (entry ? (entry.outcome?.status ?? 'pending') : 'unlisted');
  function* rows(): Generator<Cell[][]> {
    for (const { pair } of ranked) {
      const sides = compared.flatMap((name) => [
        resultOf(pair.own?.outcome)?.[name],
        resultOf(pair.other?.outcome)?.[name],
        changeIn(name, pair),
      ]);
      const frame = identity.cellsOf((pair.own ?? pair.other) as Entry);
      yield [[...frame, pair.agreement, statusOf(pair.own), statusOf(pair.other), ...sides]];
    }
  }
  const sides = compared.flatMap((name) => [name, `${name}_other`, `${name}_change`]);
  return { columns: [...identity.columns, 'agreement', 'status', 'status_other', ...sides], rows: rows() };
}
