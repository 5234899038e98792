// One row for each region or each object, from the frames' results.
import { pMapIterable } from 'p-map';
import type { InspectedObject, InspectedRegion } from '../../grading/types.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { frameKey } from '../../shared/contracts/frame.ts';
import {
  hasResult,
  isFileless,
  type Result,
  type ResultSummary,
  resultFile,
  resultOf,
} from '../../shared/contracts/result.ts';
import { readResult } from '../../shared/contracts/result-files.ts';
import { counted } from '../../shared/service/words.ts';
import { isPruned, missingBefore, prunedBefore } from '../record/pruned.ts';
import type { RecordScan } from '../record/record-scan.ts';
import type { Run } from '../record/run-file.ts';
import type { Entry } from '../record/run-index.ts';
import {
  type Column,
  cellsOf,
  columnsIf,
  fieldColumns,
  identityColumns,
  namedColumns,
  namesOf,
  readsAhead,
  type Table,
} from './columns.ts';
import { currentColumn, modelColumn, pendingNotes } from './frame-table.ts';
import type { Survey } from './survey.ts';

type Part = InspectedRegion | InspectedObject;

type Findings = Omit<InspectedObject, 'number' | 'verdict' | 'box' | 'centroid' | 'mean' | 'touchesEdge'>;

// All that a spreadsheet holds.
const mostColumns = 16_384;

/** Of a fileless frame, the record has all this but the regions. */
type Parts = Pick<Result, 'bands' | 'wavelengths' | 'sourceBands' | 'objects' | 'regions'>;

/** Nothing where a prune has removed it since the table was begun. */
async function requireResult(run: Run, { frame, outcome }: Entry): Promise<Parts | undefined> {
  const { bands, details } = outcome as ResultSummary;
  if (isFileless(outcome)) return { bands, ...details, regions: [] };
  const { store, name } = run;
  const result = await readResult(store, name, frame);
  if (result || isPruned(outcome, await missingBefore(run))) return result;
  const address = store.addressOf(frameKey(name, frame, resultFile));
  throw new Error(`${address} was deleted. Resuming the run makes it again.`);
}

function bandSetOf({ outcome }: Entry) {
  const { bands, bandsHash } = outcome as ResultSummary;
  return bandsHash ?? bands;
}

/** A column for each wavelength or, for frames that name none, each band. It reads one result for each set of them. */
async function spectrumColumns(run: Run, entries: AsyncIterable<Entry>) {
  const namesByBandSet = new Map<string | number, string[]>();
  const order = new Map<string, number>();
  for await (const entry of entries) {
    const bandSet = bandSetOf(entry);
    const result = namesByBandSet.has(bandSet) ? undefined : await requireResult(run, entry);
    if (!result) continue;
    const { bands, wavelengths, sourceBands } = result;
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

const placeColumns: Column<Part>[] = [
  ['centroidX', ({ centroid }) => centroid.x],
  ['centroidY', ({ centroid }) => centroid.y],
  ['boxX', ({ box }) => box.x],
  ['boxY', ({ box }) => box.y],
  ['boxWidth', ({ box }) => box.width],
  ['boxHeight', ({ box }) => box.height],
];

async function partTable<Row extends Part>(
  scan: RecordScan,
  survey: Survey,
  parts: { ofFrame: Column<Entry>[]; columns: Column<Row>[]; in: (result: Parts) => Row[]; needsFiles?: boolean },
): Promise<Table> {
  const { run } = scan;
  const before = await prunedBefore(run);
  let [pending, pruned, fileless] = [0, 0, 0];
  async function* readable(): AsyncGenerator<Entry> {
    [pending, pruned, fileless] = [0, 0, 0];
    for await (const batch of scan.batches()) {
      const segmented = batch.filter(({ outcome }) => hasResult(outcome));
      const kept = segmented.filter(({ outcome }) => !isPruned(outcome, before));
      pending += batch.filter(({ outcome }) => !outcome).length;
      pruned += segmented.length - kept.length;
      const whole = parts.needsFiles ? kept.filter(({ outcome }) => !isFileless(outcome)) : kept;
      fileless += kept.length - whole.length;
      yield* whole;
    }
  }
  const spectrum = await spectrumColumns(run, readable());
  const ofFrame = [...identityColumns<Entry>(survey), ...parts.ofFrame, ...currentColumn(scan)];

  async function rowsOf(entry: Entry) {
    const bands = spectrum.bandsOf.get(bandSetOf(entry));
    // A frame that ended after the columns were fixed may have bands that they lack.
    const result = bands && (await requireResult(run, entry));
    if (!result) return [];
    const frame = cellsOf(ofFrame, entry);
    const rowOf = (part: Row) => [...frame, ...cellsOf(parts.columns, part), ...bands.map((band) => part.mean[band])];
    return parts.in(result).map(rowOf);
  }
  const prunedNote = `Pruning has left only the totals of ${counted(pruned, 'frame')}, so no rows.`;
  const filelessNote = `--keep rejects has left no regions of ${counted(fileless, 'frame')}, so no rows.`;
  return {
    columns: [...namesOf(ofFrame), ...namesOf(parts.columns), ...spectrum.columns],
    rows: pMapIterable(readable(), rowsOf, { concurrency: readsAhead }),
    notes: [...pendingNotes(pending), ...(pruned > 0 ? [prunedNote] : []), ...(fileless > 0 ? [filelessNote] : [])],
  };
}

export function regionTable(scan: RecordScan, survey: Survey): Promise<Table> {
  const itself = (region: InspectedRegion) => region;
  const columns: Column<InspectedRegion>[] = [
    ...fieldColumns(['label', 'area', 'perimeter'], itself),
    ...placeColumns,
    ...fieldColumns(['contrast', 'salient', 'salience'], itself),
    ...columnsIf(survey.hasVerdicts, fieldColumns(['object', 'defect'], itself)),
    ...columnsIf(survey.classes.length > 0, fieldColumns(['class'], itself)),
    ['neighbourCount', ({ neighbours }) => neighbours.length],
  ];
  const ofFrame = fieldColumns(['status'], ({ outcome }: Entry) => resultOf(outcome));
  return partTable(scan, survey, { ofFrame, columns, in: ({ regions }) => regions, needsFiles: true });
}

/** What objects and items both have, after their verdict. `wholeness` tells whether their sizes were seen. */
export function findingColumns<Row extends Findings>(survey: Survey, wholeness: Column<Row>): Column<Row>[] {
  const itself = (row: Row): Findings => row;
  return [
    ['score', ({ score }) => score],
    ...columnsIf(survey.grades.length > 0, fieldColumns(['grade'], itself)),
    ...fieldColumns(['reason', 'area', 'length', 'width'], itself),
    wholeness,
    ...fieldColumns(['defectCount', 'defectArea', 'defectShare'], itself),
    ...columnsIf(survey.hasMillimetres, fieldColumns(['areaMm2', 'lengthMm', 'widthMm', 'defectAreaMm2'], itself)),
    ...namedColumns('share', survey.classes, ({ classShares }: Row) => classShares, 0),
  ];
}

export async function objectTable(scan: RecordScan, survey: Survey): Promise<Table> {
  if (survey.hasResults && !survey.hasVerdicts) {
    const advice = 'Objects come from a run with a --model that was taught sound goods. Try --rows regions.';
    throw new UsageError(`The run ${scan.run.name} has no verdicts. ${advice}`);
  }
  const itself = (object: InspectedObject) => object;
  const columns: Column<InspectedObject>[] = [
    ...fieldColumns(['number', 'verdict'], itself),
    ...findingColumns<InspectedObject>(survey, ['touchesEdge', ({ touchesEdge }) => touchesEdge]),
    ...placeColumns,
  ];
  const ofFrame = [...fieldColumns(['receivedAt'], ({ frame }: Entry) => frame), await modelColumn(scan.run)];
  return partTable(scan, survey, { ofFrame, columns, in: ({ objects = [] }) => objects });
}
