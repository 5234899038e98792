// What a producer knows and the record cannot show. It keeps a copy in the store, for `runs status` and any page.
import pTimeout from 'p-timeout';
import { hashOf } from '../../shared/contracts/frame.ts';
import { getJson, jsonType } from '../../shared/storage/stores/store.ts';
import type { Run } from './run-file.ts';

const statusVersion = 1;
// A run that is over by then writes none.
const firstReportMs = 1000;
export const reportEveryMs = 5000;
// Where a bucket keeps every copy, a report is written only when it has news, or this often.
const rarelyEveryMs = 300_000;

/** Two missed reports, and time for the second to be written. */
export const silentAfterMs = (everyMs = reportEveryMs) => 2 * everyMs + 1000;

export interface ProducerStatus {
  /** Its `--line`. */
  line: string;
  /** What holds up its frames just now, in the sentences of `/healthz`. */
  problems: string[];
  feed?: FeedStatus;
}

export interface FeedStatus {
  folder: string;
  stackSize?: number;
  /** The frames with no outcome yet, whether or not they are in the record. */
  backlog: { frames: number; oldestReceivedAt?: number };
  /** Files that came before it started are still to be looked through, or to be done. */
  isCatchingUp: boolean;
  /** One sentence for each receiver that does not take its messages. */
  undelivered: string[];
  /** This is its last report. A feed that is killed gives none, and only its silence tells. */
  hasStopped?: boolean;
}

/** Times are milliseconds since 1970. */
export interface ProducerReport extends ProducerStatus {
  startedAt: number;
  reportedAt: number;
  /** Set where the next report may take longer than usual. */
  everyMs?: number;
}

export const isAlive = ({ reportedAt, everyMs, feed }: ProducerReport, now = Date.now()) =>
  now - reportedAt < silentAfterMs(everyMs) && !feed?.hasStopped;

/** Each feed has a file of its own, and the commands of an archive share one. */
const keyOf = (run: Run, folder?: string) =>
  `${run.name}/producers/${folder === undefined ? 'archive' : `feed-${hashOf(folder, 8)}`}.json`;

/** Says whether the earlier copy is gone. An outage shows where it holds up frames, and readers see the copy grow old. */
function writeReport(run: Run, report: ProducerReport): Promise<boolean> {
  const text = JSON.stringify({ version: statusVersion, ...report });
  return run.store.replace(keyOf(run, report.feed?.folder), text, jsonType).catch(() => true);
}

/** A backlog would be out of date long before the next report, so this leaves it to the record. */
const lastingPartOf = ({ feed, ...status }: ProducerStatus) => ({
  ...status,
  feed: feed && { ...feed, backlog: { frames: 0 } },
});

/** Keeps the store's copy fresh until `stop`. `current` gives the report as it is now. */
export function reportStatus(run: Run, status: () => ProducerStatus) {
  const startedAt = Date.now();
  const current = (): ProducerReport => ({ ...status(), startedAt, reportedAt: Date.now() });
  let isStopped = false;
  let lastRare: { news: string; at: number } | undefined;
  async function writeRarely(): Promise<void> {
    const lasting = lastingPartOf(status());
    const [news, at] = [JSON.stringify(lasting), Date.now()];
    if (news === lastRare?.news && at - lastRare.at < rarelyEveryMs) return;
    const isReplaced = await writeReport(run, { ...lasting, startedAt, reportedAt: at, everyMs: rarelyEveryMs });
    lastRare = isReplaced ? undefined : { news, at };
  }
  async function write(): Promise<void> {
    if (isStopped) return;
    if (lastRare || !(await writeReport(run, current()))) await writeRarely();
    setTimeout(() => void write(), reportEveryMs).unref();
  }
  setTimeout(() => void write(), firstReportMs).unref();
  const stop = () => void (isStopped = true);
  /** A store that hangs must not keep the command from ending. */
  async function stopWithReport(): Promise<void> {
    stop();
    await pTimeout(writeReport(run, current()), { milliseconds: reportEveryMs, message: false });
  }
  return { current, stop, stopWithReport };
}

/** The last report of each of the run's producers, however old. One that cannot be read tells nothing. */
export async function readProducers(run: Run): Promise<ProducerReport[]> {
  const read = (folder?: string) =>
    getJson<ProducerReport & { version: number }>(run.store, keyOf(run, folder)).catch(() => undefined);
  const reports = await Promise.all([undefined, ...run.feeds].map(read));
  return reports.flatMap((report) => (report?.version === statusVersion ? report : []));
}
