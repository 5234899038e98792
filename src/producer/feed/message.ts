import type { Run } from '../../runs/record/run-file.ts';
import { type Frame, frameKey } from '../../shared/contracts/frame.ts';
import { failureFile, hasResult, type Outcome, resultFile } from '../../shared/contracts/result.ts';
import { readResult } from '../../shared/contracts/result-files.ts';

/** What receivers and HTTP clients are told of a frame. docs/line.md describes each field. */
export interface Message extends Pick<Frame, 'id' | 'input' | 'tags' | 'receivedAt'> {
  version: number;
  run: string;
  line: string;
  status: Outcome['status'] | 'pending';
}

const messageVersion = 1;
// Keeps the message short for a frame that is all specks.
const mostRegions = 20;

export async function messageFor(run: Run, line: string, frame: Frame, outcome?: Outcome): Promise<Message> {
  const { id, input, tags, receivedAt } = frame;
  const status = outcome?.status ?? 'pending';
  const heading = { version: messageVersion, id, run: run.name, line, input, tags, status, receivedAt } as const;
  return { ...heading, ...(outcome && { finishedAt: outcome.finishedAt, ...(await findingsOf(run, frame, outcome)) }) };
}

async function findingsOf({ store, name }: Run, frame: Frame, outcome: Outcome) {
  const addressOf = (file: string) => store.addressOf(frameKey(name, frame, file));
  if (!hasResult(outcome)) return { error: outcome.error, failure: addressOf(failureFile) };
  const { S, peakS, regionCount, salientCount, salientArea } = outcome;
  const result = salientCount > 0 ? await readResult(store, name, frame) : undefined;
  const salientRegions = (result?.regions ?? [])
    .filter((region) => region.salient)
    .sort((a, b) => b.area - a.area)
    .slice(0, mostRegions)
    .map(({ label, area, box, centroid, contrast }) => ({ label, area, box, centroid, contrast }));
  return { S, peakS, regionCount, salientCount, salientArea, salientRegions, result: addressOf(resultFile) };
}
