// A run's frames and regions as tables. docs/archives.md describes the columns.
import { pMapIterable } from 'p-map';
import { measures } from '../../pipeline/findings.ts';
import { frameKey } from '../../shared/contracts/frame.ts';
import {
  errorOf,
  failureFile,
  hasResult,
  type ResultSummary,
  resultFile,
  resultOf,
} from '../../shared/contracts/result.ts';
import { readResult } from '../../shared/contracts/result-files.ts';
import type { Run } from '../record/run-file.ts';
import type { Entry, RunIndex } from '../record/run-index.ts';

export type Cell = string | number | boolean | undefined;

export interface Table {
  columns: string[];
  /** In batches. */
  rows: Iterable<Cell[][]> | AsyncIterable<Cell[][]>;
}

/** How many frames' files are read at once. */
export const readsAhead = 16;
// All that a spreadsheet holds.
const mostColumns = 16_384;

/** The columns that say which frame a row is about, and their cells. */
export function identityColumns(entries: Iterable<Entry>) {
  const tags = new Set<string>();
  for (const { frame } of entries) for (const name of Object.keys(frame.tags)) tags.add(name);
  const names = [...tags];
  return {
    columns: ['id', 'input', 'name', ...names.map((name) => `tag_${name}`)],
    cellsOf: ({ frame }: Entry): Cell[] => [
      frame.id,
      frame.input,
      frame.name,
      ...names.map((name) => (Object.hasOwn(frame.tags, name) ? frame.tags[name] : undefined)),
    ],
  };
}

/** One row for each listed frame, from the record alone. */
export function frameTable({ run, entries }: RunIndex): Table {
  const identity = identityColumns(entries.values());
  function* rows() {
    for (const entry of entries.values()) {
      const { frame, outcome } = entry;
      const result = resultOf(outcome);
      const error = errorOf(outcome);
      const file = outcome && run.store.addressOf(frameKey(run.name, frame, result ? resultFile : failureFile));
      const ending = [error?.code, error?.message, outcome?.finishedAt, file];
      yield [
        [
          ...identity.cellsOf(entry),
          outcome?.status ?? 'pending',
          ...measures.map((name) => result?.[name]),
          ...ending,
        ],
      ];
    }
  }
  const columns = [...identity.columns, 'status', ...measures, 'errorCode', 'errorMessage', 'finishedAt', 'result'];
  return { columns, rows: rows() };
}

async function requireResult({ store, name }: Run, { frame }: Entry) {
  const result = await readResult(store, name, frame);
  if (result) return result;
  throw new Error(
    `${store.addressOf(frameKey(name, frame, resultFile))} was deleted. Resuming the run makes it again.`,
  );
}

const bandSetOf = ({ bands, bandsHash }: ResultSummary) => bandsHash ?? bands;

/** A column for each wavelength or, for frames that name none, each band. It reads one result for each set of them. */
async function spectrumColumns(run: Run, entries: Entry[]) {
  const namesByBandSet = new Map<string | number, string[]>();
  const order = new Map<string, number>();
  for (const entry of entries) {
    const bandSet = bandSetOf(entry.outcome as ResultSummary);
    if (namesByBandSet.has(bandSet)) continue;
    const { bands, wavelengths, sourceBands } = await requireResult(run, entry);
    const names = new Set<string>();
    for (let band = 0; band < bands; band++) {
      const wavelength = wavelengths?.[band];
      const number = sourceBands?.[band] ?? band + 1;
      const plain = wavelength === undefined ? `mean_band${number}` : `mean_${Number(wavelength.toFixed(3))}nm`;
      // Two detectors of one camera can share a wavelength.
      const name = names.has(plain) ? `${plain}_band${number}` : plain;
      names.add(name);
      order.set(name, wavelength ?? number - mostColumns);
    }
    namesByBandSet.set(bandSet, [...names]);
    if (order.size > mostColumns)
      throw new Error(`The frames have over ${mostColumns} different wavelengths, too many for one table.`);
  }
  const columns = [...order].sort(([, a], [, b]) => a - b).map(([name]) => name);
  const bandsByColumn = (names: string[]) => columns.map((column) => names.indexOf(column));
  return { columns, bandsOf: new Map([...namesByBandSet].map(([bandSet, names]) => [bandSet, bandsByColumn(names)])) };
}

const regionColumns =
  'label area perimeter centroidX centroidY boxX boxY boxWidth boxHeight contrast salient neighbourCount'.split(' ');

/** One row for each region of each frame that has a result. */
export async function regionTable({ run, entries }: RunIndex): Promise<Table> {
  const segmented = [...entries.values()].filter(({ outcome }) => hasResult(outcome));
  const identity = identityColumns(segmented);
  const spectrum = await spectrumColumns(run, segmented);

  async function rowsOf(entry: Entry) {
    const { status, regions } = await requireResult(run, entry);
    const bands = spectrum.bandsOf.get(bandSetOf(entry.outcome as ResultSummary)) as number[];
    const frame = [...identity.cellsOf(entry), status];
    return regions.map(({ label, area, perimeter, centroid, box, contrast, salient, neighbours, mean }) => {
      const shape = [label, area, perimeter, centroid.x, centroid.y, box.x, box.y, box.width, box.height];
      return [...frame, ...shape, contrast, salient, neighbours.length, ...bands.map((band) => mean[band])];
    });
  }
  const rows = pMapIterable(segmented, rowsOf, { concurrency: readsAhead });
  return { columns: [...identity.columns, 'status', ...regionColumns, ...spectrum.columns], rows };
}
