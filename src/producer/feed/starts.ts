// How a feed last started on a run, which the next feed of its line goes by.
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { Recipe } from '../../pipeline/recipe.ts';
import { isAlive, readProducers, reportEveryMs } from '../../runs/record/producer-status.ts';
import { listRuns, type Run } from '../../runs/record/run-file.ts';
import { codeOf, UsageError } from '../../shared/contracts/errors.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import { type FeedState, feedFile, stateFile } from './files.ts';

export interface Start {
  /** In milliseconds since 1970. */
  startedAt: number;
  host: string;
  pid: number;
  /** What its command asked for. The same command again leaves a later switch in force. */
  asked: Recipe;
  /** The number of the switch under which it takes frames. */
  switch: number;
  /** The line's other runs that have had the folder since, until this one has looked through its files. */
  follows: string[];
}

export const startFile = (run: Run, folder: string) => feedFile<Start>(run, 'starts', folder);

/** A run that has had a feed on some folder. Feeds of 0.2.0 left no `start`, and those of 0.1.0 no `state` either. */
export interface FedRun {
  run: Run;
  state?: FeedState;
  start?: Start;
  startedAt: number;
}

const reportOf = async (run: Run, folder: string) =>
  (await readProducers(run)).find(({ feed }) => feed?.folder === folder);

/** The runs that this line has had on `folder`, and the run named `own` under any line. The one that started last is first. */
export async function runsOfLine(store: Store, folder: string, line: string, own?: string): Promise<FedRun[]> {
  async function read(run: Run): Promise<FedRun[]> {
    const state = await stateFile(run, folder).get();
    if (state ? state.line !== line && run.name !== own : !run.feeds.includes(folder)) return [];
    const start = await startFile(run, folder).get();
    const startedAt = (start ?? (await reportOf(run, folder)))?.startedAt ?? Date.parse(run.createdAt);
    return [{ run, state, start, startedAt }];
  }
  const runs = await pMap(await listRuns(store), read, { concurrency: 8 });
  return runs.flat().sort((a, b) => b.startedAt - a.startedAt);
}

function isKnownDead({ host, pid }: Start): boolean {
  try {
    return host === hostname() && (pid === process.pid || !process.kill(pid, 0));
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** Two feeds would each send every frame's message. Of one that may have been killed, only its silence tells. */
export async function refuseSecondFeed({ run, start, startedAt }: FedRun, folder: string): Promise<void> {
  if (start && isKnownDead(start)) return;
  const latest = async () => {
    const report = await reportOf(run, folder);
    return report && report.reportedAt >= startedAt
      ? report
      : { line: '', problems: [], startedAt, reportedAt: startedAt };
  };
  const first = await latest();
  // In a locked bucket reports are too rare to wait for.
  const end = Date.now() + 2 * reportEveryMs;
  for (let report = first; isAlive(report) && Date.now() < end; report = await sleep(200).then(latest)) {
    if (report.reportedAt === first.reportedAt) continue;
    const where = start ? ` It is process ${start.pid} on ${start.host}.` : '';
    const advice =
      'Stop it first, use "segline switch" to change its model, or give this feed another --line and --run.';
    throw new UsageError(`A feed already takes this line's frames, for the run ${run.name}.${where} ${advice}`);
  }
}
