import { once } from 'node:events';
import * as z from 'zod/mini';
import type { Recipe } from '../../pipeline/recipe.ts';
import { RecordScan, type ScanOptions } from '../../runs/record/record-scan.ts';
import { type Run, requireRun } from '../../runs/record/run-file.ts';
import type { Table } from '../../runs/reports/columns.ts';
import { comparisonTable, type LabelDecoder } from '../../runs/reports/compare.ts';
import { frameTable } from '../../runs/reports/frame-table.ts';
import { itemTable } from '../../runs/reports/item-table.ts';
import { objectTable, regionTable } from '../../runs/reports/part-tables.ts';
import { isForeign, Survey } from '../../runs/reports/survey.ts';
import { totalsTable } from '../../runs/reports/totals-table.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { attachmentKey } from '../../shared/contracts/frame.ts';
import { readSwitches } from '../../shared/contracts/switches.ts';
import { plainName, setting, storeSettings, text } from '../../shared/settings/settings.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';
import { keepHeapTight } from '../heap.ts';
import { lossNotes } from '../output/run-status.ts';
import { isPart, periodSettings, scopeOf } from '../period.ts';

const decodeLabels: LabelDecoder = async (file) => {
  const { decodeImage } = await import('../../imaging/decode.ts');
  return (await decodeImage([file])).data as ArrayLike<number>;
};

/** From the run's copy of its `--grades`, which was checked when the run began. */
async function gradeNames({ store, name }: Run, recipe: Recipe): Promise<string[]> {
  const [file] = recipe.attachments.grades ?? [];
  const bytes = file && (await store.get(attachmentKey(name, file)));
  if (!bytes) return [];
  const { parseTypedJson } = await import('../../pipeline/typed-json.ts');
  return (parseTypedJson(file.name, bytes) as { grade: string | number }[]).map(({ grade }) => String(grade).trim());
}

const tables = { frames: frameTable, regions: regionTable, objects: objectTable, items: itemTable };

export default defineCommand({
  arguments: { '<name>': "the run's name" },
  settings: {
    ...storeSettings,
    rows: setting('what each row is', z._default(z.enum(['frames', 'regions', 'objects', 'items']), 'frames')),
    by: setting('a row of totals for each value of this tag, or for each model, hour or day', z.optional(text()), {
      placeholder: 'tag|model|hour|day',
    }),
    compare: setting('put this run beside it, the most changed frames first', z.optional(plainName()), {
      placeholder: 'other',
    }),
    ...periodSettings,
    format: setting("the table's format", z._default(z.enum(['csv', 'jsonl']), 'csv')),
  },
  examples: [
    'segline export night --out results > frames.csv',
    'segline export night --out results --rows regions --format jsonl > regions.jsonl',
    'segline export oranges --out results --rows items --since 1h > fruit.csv',
    'segline export oranges --out results --by lot --since 2027-01-31 > lots.csv',
    'segline export night --out results --compare last-week > changes.csv',
  ],

  async action(settings, [name]) {
    const { out, rows, by, format, compare } = settings;
    const asked = [rows !== 'frames' && `--rows ${rows}`, by && '--by', compare && '--compare'].filter(Boolean);
    if (asked.length > 1) throw new UsageError(`${asked.join(' and ')} are different tables. Give one of them.`);
    const scope = scopeOf(settings);
    keepHeapTight();
    const store = await openStore(out);
    const survey = new Survey();
    async function scanRun(runName: string, options: ScanOptions): Promise<RecordScan> {
      const run = await requireRun(store, runName);
      const recipes = [run, ...(await readSwitches(run))].map(({ recipe }) => recipe);
      for (const recipe of recipes) survey.expect(recipe, await gradeNames(run, recipe));
      return RecordScan.open(run, { ...options, onLine: survey.onLine });
    }
    const own = await scanRun(name as string, scope);

    async function makeTable(): Promise<Table> {
      if (by) return totalsTable(own, survey, by);
      if (!compare) return tables[rows](own, survey);
      const other = await scanRun(compare, { allVersions: scope.allVersions });
      return comparisonTable({ own, other, isPart: isPart(scope) }, survey, decodeLabels);
    }
    const table = await makeTable();
    // What is known already is told first, since a reader such as `head` ends the command early.
    for (const note of [...(await lossNotes(own)), ...table.notes.splice(0)]) console.error(note);
    const { tableText } = await import('../../runs/reports/table-text.ts');
    // Excel reads a CSV as UTF-8 only after a byte-order mark, which some scripts trip over. So only text that needs one gets it.
    if (format === 'csv' && (isForeign(store.address) || survey.hasForeignText)) process.stdout.write('\uFEFF');
    for await (const piece of tableText(table, format))
      if (!process.stdout.write(piece)) await once(process.stdout, 'drain');
    for (const note of table.notes) console.error(note);
  },
});
