// Two runs side by side, a row for each frame, the most changed first.
import { pMapIterable } from 'p-map';
import { type Frame, frameKey } from '../../shared/contracts/frame.ts';
import { hasResult, type ResultSummary, resultOf } from '../../shared/contracts/result.ts';
import type { RecordScan } from '../record/record-scan.ts';
import type { Run } from '../record/run-file.ts';
import type { Entry } from '../record/run-index.ts';
import { agreement } from './agreement.ts';
import { type Change, changeNotes, changesBetween, decisions, gradesOf } from './changes.ts';
import {
  type Cell,
  type Column,
  cellsOf,
  columnsIf,
  identityColumns,
  namesOf,
  readsAhead,
  type Table,
} from './columns.ts';
import { pendingNotes } from './frame-table.ts';
import type { Survey } from './survey.ts';

export type LabelDecoder = (file: { name: string; bytes: Uint8Array }) => Promise<ArrayLike<number>>;

interface Pair {
  /** With the tags of both runs. Where they differ, this run's count. */
  frame: Frame;
  own?: Entry;
  other?: Entry;
  changes: Change[];
  agreement?: number;
}

const compared = ['S', 'regionCount', 'salientArea'] as const;

async function standing(scan: RecordScan, isWanted: (frame: Frame) => boolean): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  for await (const batch of scan.batches()) {
    for (const entry of batch) {
      if (entry.outcome?.status !== 'superseded' && isWanted(entry.frame)) entries.set(entry.frame.id, entry);
    }
  }
  return entries;
}

function pairOf(own?: Entry, other?: Entry): Pair {
  const { frame } = (own ?? other) as Entry;
  const changes = changesBetween(resultOf(other?.outcome), resultOf(own?.outcome));
  return { frame: { ...frame, tags: { ...other?.frame.tags, ...frame.tags } }, own, other, changes };
}

/** The same frame in both runs, else the latest version of the same input that is left in each. */
function pairUp(owns: Map<string, Entry>, others: Map<string, Entry>): Pair[] {
  const onlyInOther = [...others.values()].filter(({ frame }) => !owns.has(frame.id));
  const byInput = new Map(onlyInOther.map((entry) => [entry.frame.input, entry]));
  const unpaired = new Set(onlyInOther);
  const pairs = [...owns.values()].reverse().map((entry) => {
    const sameInput = byInput.get(entry.frame.input);
    const partner = others.get(entry.frame.id) ?? (sameInput && unpaired.delete(sameInput) ? sameInput : undefined);
    return pairOf(entry, partner);
  });
  return [...pairs.reverse(), ...[...unpaired].map((entry) => pairOf(undefined, entry))];
}

async function readLabels({ store, name }: Run, { frame, outcome }: Entry) {
  const key = frameKey(name, frame, (outcome as ResultSummary).labels);
  const bytes = await store.get(key);
  return bytes && { name: store.addressOf(key), bytes };
}

type Measure = (typeof compared)[number] | 'score';

function changeIn(measure: Measure, { own, other }: Pair): number | undefined {
  const [now, before] = [resultOf(own?.outcome)?.[measure], resultOf(other?.outcome)?.[measure]];
  return now === undefined || before === undefined ? undefined : now - before;
}

/** The greatest goes first, by the first of these numbers that differs. Frames that one run lacks go last. */
function rankOf(pair: Pair): number[] {
  if (!pair.own?.outcome || !pair.other?.outcome) return [-1];
  return [
    ...decisions.map((decision) => Number(pair.changes.some((change) => change.decision === decision))),
    Number(hasResult(pair.own.outcome) !== hasResult(pair.other.outcome)),
    1 - (pair.agreement ?? 1),
    ...[...compared, 'score' as const].map((measure) => Math.abs(changeIn(measure, pair) ?? 0)),
  ];
}

const statusOf = (entry?: Entry) => (entry ? (entry.outcome?.status ?? 'pending') : 'unlisted');

function bothSides(name: string, cellOf: (result: ResultSummary) => Cell): Column<Pair>[] {
  const of = (entry?: Entry) => (hasResult(entry?.outcome) ? cellOf(entry.outcome) : undefined);
  return [
    [name, ({ own }) => of(own)],
    [`${name}_other`, ({ other }) => of(other)],
  ];
}

const withChange = (name: Measure): Column<Pair>[] => [
  ...bothSides(name, (result) => result[name]),
  [`${name}_change`, (pair) => changeIn(name, pair)],
];

const columnsFor = (survey: Survey): Column<Pair>[] => [
  ...identityColumns<Pair>(survey),
  ['agreement', (pair) => pair.agreement],
  ['status', ({ own }) => statusOf(own)],
  ['status_other', ({ other }) => statusOf(other)],
  ...compared.flatMap(withChange),
  ['changed', ({ changes }) => changes.map(({ decision }) => decision).join(' ') || undefined],
  ...bothSides('salientCount', ({ salientCount }) => salientCount),
  ...columnsIf(survey.hasVerdicts, [
    ...bothSides('verdict', ({ verdict }) => verdict),
    ...bothSides('rejectCount', ({ rejectCount }) => rejectCount),
    ...withChange('score'),
  ]),
  ...columnsIf(
    survey.grades.length > 0,
    bothSides('grades', ({ gradeCounts }) => gradesOf(gradeCounts) || undefined),
  ),
];

/** With `isPart`, `own` is a period of its run, and only its inputs are taken from the other. */
export async function comparisonTable(
  { own, other, isPart }: { own: RecordScan; other: RecordScan; isPart: boolean },
  survey: Survey,
  decode: LabelDecoder,
): Promise<Table> {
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

  const owns = await standing(own, () => true);
  const inputs = isPart ? new Set(Array.from(owns.values(), ({ frame }) => frame.input)) : undefined;
  const pairs = pairUp(owns, await standing(other, ({ input }) => inputs?.has(input) ?? true));
  const ranked: { pair: Pair; rank: number[] }[] = [];
  for await (const pair of pMapIterable(pairs, measure, { concurrency: readsAhead }))
    ranked.push({ pair, rank: rankOf(pair) });
  ranked.sort((a, b) => a.rank.reduce((order, value, place) => order || (b.rank[place] ?? 0) - value, 0));

  const columns = columnsFor(survey);
  function* rows(): Generator<Cell[][]> {
    for (const { pair } of ranked) yield [cellsOf(columns, pair)];
  }
  const inBoth = pairs.filter((pair) => hasResult(pair.own?.outcome) && hasResult(pair.other?.outcome));
  const notes = [
    ...pendingNotes([...owns.values()].filter(({ outcome }) => !outcome).length),
    ...changeNotes(
      `From ${other.run.name} to ${own.run.name}`,
      inBoth.map(({ changes }) => changes),
    ),
  ];
  return { columns: namesOf(columns), rows: rows(), notes };
}
