import { once } from 'node:events';
import * as z from 'zod/mini';
import { requireRun } from '../../runs/record/run-file.ts';
import { type RunIndex, readRun } from '../../runs/record/run-index.ts';
import { comparisonTable, type LabelDecoder } from '../../runs/reports/compare.ts';
import { frameTable, regionTable } from '../../runs/reports/tables.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { errorOf } from '../../shared/contracts/result.ts';
import { counted } from '../../shared/service/words.ts';
import { plainName, setting, storeSettings } from '../../shared/settings/settings.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';

const decodeLabels: LabelDecoder = async (file) => {
  const { decodeImage } = await import('../../imaging/decode.ts');
  return (await decodeImage([file])).data as ArrayLike<number>;
};

/** Excel reads a CSV as UTF-8 only after a byte-order mark, which some scripts trip over. So only text that needs one gets it. */
function needsMark({ entries }: RunIndex): boolean {
  for (const { frame, outcome } of entries.values()) {
    const message = errorOf(outcome)?.message ?? '';
    if (/\P{ASCII}/u.test(frame.input + JSON.stringify(frame.tags) + message)) return true;
  }
  return false;
}

export default defineCommand({
  arguments: { '<name>': "the run's name" },
  settings: {
    ...storeSettings,
    rows: setting('what each row is', z._default(z.enum(['frames', 'regions']), 'frames')),
    format: setting("the table's format", z._default(z.enum(['csv', 'jsonl']), 'csv')),
    compare: setting('put this run beside it, the most changed frames first', z.optional(plainName()), {
      placeholder: 'other',
    }),
  },
  examples: [
    'segline export night --out results > frames.csv',
    'segline export night --out results --rows regions --format jsonl > regions.jsonl',
    'segline export night --out results --compare last-week > changes.csv',
  ],

  async action({ out, rows, format, compare }, [name]) {
    if (compare && rows === 'regions') throw new UsageError('--compare gives a row for each frame: leave out --rows.');
    const store = await openStore(out);
    const own = await readRun(await requireRun(store, name as string));
    const other = compare ? await readRun(await requireRun(store, compare)) : undefined;
    const { pending } = own.counts;
    if (pending > 0) console.error(`The run has ${counted(pending, 'frame')} still to do.`);

    const tableOfOne = rows === 'regions' ? regionTable : frameTable;
    const table = await (other ? comparisonTable(own, other, decodeLabels) : tableOfOne(own));
    const { tableText } = await import('../../runs/reports/table-text.ts');
    const hasForeignText = /\P{ASCII}/u.test(store.address) || needsMark(own) || (other && needsMark(other));
    if (format === 'csv' && hasForeignText) process.stdout.write('\uFEFF');
    for await (const text of tableText(table, format))
      if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  },
});
