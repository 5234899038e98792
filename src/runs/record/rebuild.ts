// Writes back what a damaged or lost record lacks, from the frames' own files.
import { randomBytes } from 'node:crypto';
import { constants, gunzipSync } from 'node:zlib';
import pMap, { pMapIterable } from 'p-map';
import type { Frame } from '../../shared/contracts/frame.ts';
import { type Heading, isFileless } from '../../shared/contracts/result.ts';
import { pathWithin, toAddress } from '../../shared/storage/address.ts';
import { DamagedRecord, isPack, linesOf, parseLine, readChunks } from './chunks.ts';
import { droppedFile } from './dropped.ts';
import { type FrameFolder, frameFolders, framesAtOnce, readEnding, readIfWhole } from './own-files.ts';
import { isPruned, readPruned, savePruned } from './pruned.ts';
import { RecordScan } from './record-scan.ts';
import { chunkPrefix, endedKey, idOf, type RecordLine, recordVersion } from './record.ts';
import type { Listing, Run } from './run-file.ts';

export interface Rebuilt {
  /** The frames that got back a line. */
  frames: number;
  /** The addresses that damaged files were moved to. */
  damaged: string[];
  /** Frames whose own files do not say enough. Listing their inputs again brings them back. */
  unknown: number;
}

const linesPerWrite = 2000;
const shortRecordLines = 10_000;

const writeChunk = ({ store }: Run, prefix: string, lines: RecordLine[]) =>
  store.put(
    `${prefix}-rebuilt${randomBytes(4).toString('hex')}.jsonl`,
    [{ version: recordVersion }, ...lines].map((line) => `${JSON.stringify(line)}\n`).join(''),
    'application/jsonl',
  );

/** Each line goes to the minute that it tells of, which is where a period's reader looks. */
async function writeAtTheirTimes(run: Run, lines: RecordLine[]): Promise<void> {
  const timeOf = ({ listed, outcome, droppedAt }: RecordLine) =>
    Date.parse(listed?.receivedAt ?? outcome?.finishedAt ?? droppedAt ?? '');
  const byMinute = new Map<number, RecordLine[]>();
  for (const line of lines.sort((a, b) => timeOf(a) - timeOf(b))) {
    const minute = Math.floor(timeOf(line) / 60_000);
    if (!byMinute.get(minute)?.push(line)) byMinute.set(minute, [line]);
  }
  const write = (group: RecordLine[]) => writeChunk(run, chunkPrefix(run.name, timeOf(group[0] as RecordLine)), group);
  await pMap(byMinute.values(), write, { concurrency: framesAtOnce });
}

function readableText(file: string, bytes: Buffer): string {
  try {
    return (isPack(file) ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes).toString();
  } catch {
    return '';
  }
}

/** Keeps the lines that can still be read, as they may be all that is left of a pending or a pruned frame. */
async function setAside(run: Run, file: string): Promise<string> {
  const { store } = run;
  const bytes = (await store.get(file)) ?? Buffer.alloc(0);
  const lines = readableText(file, bytes).split('\n').map(parseLine);
  const whole = lines.filter(
    (line) => line && (idOf(line) ?? line.listedAll ?? line.item ?? line.withdrawnItem),
  ) as RecordLine[];
  await store.put(`${file}.damaged`, bytes);
  await writeChunk(run, file.slice(0, file.indexOf('.jsonl', file.lastIndexOf('/'))), whole);
  await store.delete(file);
  return store.addressOf(`${file}.damaged`);
}

async function setAsideDamaged(run: Run): Promise<string[]> {
  const damaged: string[] = [];
  for (let after = ''; ; ) {
    try {
      for await (const chunk of readChunks(run, { after })) {
        linesOf(run, chunk);
        after = chunk.key;
      }
      return damaged;
    } catch (error) {
      if (!(error instanceof DamagedRecord)) throw error;
      damaged.push(await setAside(run, error.file));
    }
  }
}

function listedLineOf(run: Run, { id, input, tags, receivedAt, capture }: Heading): RecordLine | undefined {
  const holdsInput = ([, { paths, workingFolder }]: [string, Listing]) =>
    paths.some((path) => pathWithin(toAddress(path, workingFolder), input));
  const listings = Object.entries(run.inputs);
  const [listing] = listings.find(holdsInput) ?? listings[0] ?? [];
  return (
    capture && { listed: { id, input, ...capture, tags, receivedAt }, ...(listing ? { listing } : { isLive: false }) }
  );
}

/**
 * Safe beside a producer, and to repeat. With `endedByFeedOnly` it leaves out the frames that no feed has ended: a feed
 * that was killed may still owe their messages, and would never send them once the record had their outcomes.
 */
export async function rebuildRecord(run: Run, endedByFeedOnly = false): Promise<Rebuilt> {
  const startedAt = new Date().toISOString();
  const rebuilt = { frames: 0, damaged: await setAsideDamaged(run), unknown: 0 };
  const pruned = await readPruned(run);
  const scan = await RecordScan.open(run, { allVersions: true, recordOnly: true });
  /** Whether each listed frame has its outcome. */
  const hasOutcome = new Map<string, boolean>();
  const replaced = new Set<string>();
  for await (const batch of scan.batches()) {
    for (const { frame, outcome, isReplaced } of batch) {
      if (!isFileless(outcome) && !isPruned(outcome, pruned.before)) hasOutcome.set(frame.id, !!outcome);
      if (isReplaced) replaced.add(frame.id);
    }
  }

  async function lackingLines(own: FrameFolder): Promise<RecordLine[]> {
    const id = own.folder.slice(own.folder.lastIndexOf('-') + 1, -1);
    const lines = hasOutcome.get(id) ? [] : await endingLines(id, own);
    if (replaced.has(id) || !own.files.includes(droppedFile)) return lines;
    const { droppedAt } = (await readIfWhole<RecordLine>(run, own.folder + droppedFile)) ?? {};
    return droppedAt ? [...lines, { dropped: id, droppedAt }] : lines;
  }

  async function endingLines(id: string, own: FrameFolder): Promise<RecordLine[]> {
    const ending = await readEnding(run, own);
    if (!ending || ending.outcome.finishedAt >= startedAt) return [];
    const { heading, outcome } = ending;
    const fed = run.feeds.length > 0 ? await readIfWhole<{ item: Frame }>(run, endedKey(run.name, id)) : undefined;
    if (!fed && endedByFeedOnly) return [];
    if (hasOutcome.has(id)) return [{ outcome }];
    const listed = fed ? { listed: fed.item, isLive: false } : listedLineOf(run, heading);
    if (!listed) rebuilt.unknown++;
    return listed ? [listed, { outcome }] : [];
  }
  let lines: RecordLine[] = [];
  for await (const found of pMapIterable(frameFolders(run), lackingLines, { concurrency: framesAtOnce })) {
    if (found.length > 0) rebuilt.frames++;
    if (lines.push(...found) < linesPerWrite) continue;
    await writeAtTheirTimes(run, lines);
    lines = [];
  }
  await writeAtTheirTimes(run, lines);

  // The next prune must look at the old frames that are back.
  if (rebuilt.frames > 0 && pruned.keptSince > 0) await savePruned(run, { ...(await readPruned(run)), keptSince: 0 });
  const { count, needsRebuilding } = scan.missingChunks;
  if (needsRebuilding) await writeChunk(run, chunkPrefix(run.name, Date.now()), [{ rebuiltWithout: count }]);
  return rebuilt;
}

/** True for a record that is lost, that is short enough to compare with the frames at once, or whose start is damaged. */
async function isWorthComparing(run: Run): Promise<boolean> {
  let lines = 0;
  try {
    for await (const chunk of readChunks(run)) {
      lines += linesOf(run, chunk).length;
      if (lines > shortRecordLines) return false;
    }
  } catch (error) {
    if (!(error instanceof DamagedRecord)) throw error;
  }
  return true;
}

/** For a feed that starts. A long record is left to `runs rebuild`. Gives how many frames were written back. */
export async function mendRecord(run: Run): Promise<number> {
  return (await isWorthComparing(run)) ? (await rebuildRecord(run, true)).frames : 0;
}
