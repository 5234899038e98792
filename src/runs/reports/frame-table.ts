// One row for each frame, from the record alone.
import { measures } from '../../pipeline/findings.ts';
import { cameraFigures } from '../../shared/contracts/camera.ts';
import { frameKey } from '../../shared/contracts/frame.ts';
import { errorOf, failureFile, hasResult, isFileless, resultFile, resultOf } from '../../shared/contracts/result.ts';
import { readSwitches } from '../../shared/contracts/switches.ts';
import { counted } from '../../shared/service/words.ts';
import { isPruned, prunedBefore } from '../record/pruned.ts';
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
  prefixed,
  type Table,
} from './columns.ts';
import type { Survey } from './survey.ts';
import { groupKeyOf, modelsOf } from './totals.ts';

export const pendingNotes = (pending: number) =>
  pending > 0 ? [`The run has ${counted(pending, 'frame')} still to do.`] : [];

/** With older versions among the rows, it tells which are not. */
export const currentColumn = ({ allVersions }: RecordScan) =>
  columnsIf<Entry>(allVersions, [['current', ({ isReplaced }) => !isReplaced]]);

export async function modelColumn(run: Run): Promise<Column<Entry>> {
  return ['model', groupKeyOf('model', { modelOf: modelsOf(run, await readSwitches(run)) })];
}

export async function frameTable(scan: RecordScan, survey: Survey): Promise<Table> {
  const { store, name } = scan.run;
  const before = await prunedBefore(scan.run);
  const result = ({ outcome }: Entry) => resultOf(outcome);
  const partialCountOf = (entry: Entry) => result(entry)?.verdict && (result(entry)?.partialCount ?? 0);
  const placeOf = ({ frame, outcome }: Entry) =>
    outcome && !isFileless(outcome) && !isPruned(outcome, before)
      ? store.addressOf(frameKey(name, frame, hasResult(outcome) ? resultFile : failureFile))
      : undefined;
  const columns: Column<Entry>[] = [
    ...identityColumns<Entry>(survey),
    ['status', ({ outcome }) => outcome?.status ?? 'pending'],
    ...fieldColumns(measures, result),
    ['errorCode', ({ outcome }) => errorOf(outcome)?.code],
    ['errorMessage', ({ outcome }) => errorOf(outcome)?.message],
    ['finishedAt', ({ outcome }) => outcome?.finishedAt],
    ['result', placeOf],
    ['receivedAt', ({ frame }) => frame.receivedAt],
    ...columnsIf(survey.hasVerdicts, fieldColumns(['verdict', 'score', 'objectCount', 'rejectCount'], result)),
    ...namedColumns('grade', survey.grades, (entry: Entry) => result(entry) && (result(entry)?.gradeCounts ?? {}), 0),
    ...namedColumns('share', survey.classes, (entry: Entry) => result(entry)?.classShares, 0),
    ...currentColumn(scan),
    ...columnsIf(survey.hasVerdicts, [['partialCount', partialCountOf]]),
    ...columnsIf(survey.hasModel, [await modelColumn(scan.run)]),
    ...columnsIf(
      survey.hasCamera,
      (['fit', 'cause', 'check', ...cameraFigures] as const).map(
        (name): Column<Entry> => [prefixed('camera', name), (entry) => result(entry)?.camera?.[name]],
      ),
    ),
  ];

  const notes: string[] = [];
  async function* rows() {
    let pending = 0;
    for await (const batch of scan.batches()) {
      pending += batch.filter(({ outcome }) => !outcome).length;
      yield batch.map((entry) => cellsOf(columns, entry));
    }
    notes.push(...pendingNotes(pending));
  }
  return { columns: namesOf(columns), rows: rows(), notes };
}
