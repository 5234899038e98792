// Reads a run's items back from its record.
import type { Item } from '../../tracking/types.ts';
import { linesOf, readChunks } from '../record/chunks.ts';
import { chunkPrefix, lateChunkMs, type RecordLine } from '../record/record.ts';
import type { Period } from '../record/record-scan.ts';
import { isOnlyFed, type Run } from '../record/run-file.ts';

/** The lines of the chunks, from `since` on, that have one of these fields. Parsing the others would take most of the time. */
export async function* linesWith(run: Run, fields: (keyof RecordLine)[], since = 0): AsyncGenerator<RecordLine[]> {
  const after = chunkPrefix(run.name, Math.max(0, since - lateChunkMs));
  for await (const chunk of readChunks(run, { after })) {
    if (fields.some((field) => chunk.text.includes(`\n{"${field}":`))) yield linesOf(run, chunk);
  }
}

/** For each item that stands: the count of lines up to its last. A later line replaces or withdraws an earlier one. */
async function findStanding(run: Run): Promise<Map<string, number>> {
  const standing = new Map<string, number>();
  let count = 0;
  for await (const lines of linesWith(run, ['item', 'withdrawnItem'])) {
    for (const { item, withdrawnItem } of lines) {
      if (item) standing.set(item.item, ++count);
      if (withdrawnItem) standing.delete(withdrawnItem);
    }
  }
  return standing;
}

/** In batches: each item that stands, once, in the order of the record. An item's time is that of its last frame. */
export async function* readItems(run: Run, { since = 0, until = Infinity }: Period = {}): AsyncGenerator<Item[]> {
  // A feed records each item once, so its endless record is read only from the period's start, and nothing is held.
  const standing = isOnlyFed(run) ? undefined : await findStanding(run);
  let count = 0;
  const isWanted = ({ item: id, position }: Item) => {
    const time = Date.parse(position.time);
    return (!standing || ++count === standing.get(id)) && time >= since && time < until;
  };
  for await (const lines of linesWith(run, ['item'], standing ? 0 : since)) {
    yield lines.flatMap(({ item }) => item ?? []).filter(isWanted);
  }
}
