// What receivers and HTTP clients are told of a frame. docs/line.md describes each field.
import type { Run } from '../../runs/record/run-file.ts';
import { type Frame, frameKey, hashOf } from '../../shared/contracts/frame.ts';
import { failureFile, hasResult, type Outcome, resultFile } from '../../shared/contracts/result.ts';
import { readDetails } from '../../shared/contracts/result-files.ts';
import { endedFrames, type JsonFolder, type Kind } from './files.ts';

export interface Message extends Pick<Frame, 'id' | 'input' | 'tags' | 'receivedAt'> {
  version: number;
  run: string;
  line: string;
  kind: Kind;
  status: Outcome['status'] | 'pending';
}

/** What a message is made from. */
export interface News {
  frame: Frame;
  kind: Kind;
  outcome?: Outcome;
}

export interface Sender {
  run: Run;
  line: string;
  outboxes: Pick<JsonFolder<Message>, 'put'>[];
}

const messageVersion = 1;

export async function messageFor({ run, line }: Sender, { frame, kind, outcome }: News): Promise<Message> {
  const { id, input, tags, receivedAt } = frame;
  const status = outcome?.status ?? 'pending';
  const heading = { version: messageVersion, id, run: run.name, line, kind, input, tags, status, receivedAt } as const;
  return { ...heading, ...(outcome && { finishedAt: outcome.finishedAt, ...(await findingsOf(run, frame, outcome)) }) };
}

async function findingsOf({ store, name }: Run, frame: Frame, outcome: Outcome) {
  const addressOf = (file: string) => store.addressOf(frameKey(name, frame, file));
  if (!hasResult(outcome)) return { error: outcome.error, failure: addressOf(failureFile) };
  const { model, verdict, score, camera, classShares, S, peakS, regionCount, salientCount, salientArea } = outcome;
  const details = await readDetails(store, name, frame, outcome);
  // A mean can hold hundreds of bands.
  const objects = verdict && (details?.objects ?? []).map((object) => ({ ...object, mean: undefined }));
  const segmentation = {
    S,
    peakS,
    regionCount,
    salientCount,
    salientArea,
    salientRegions: details?.salientRegions ?? [],
  };
  const result = outcome.isFileless ? undefined : addressOf(resultFile);
  return { model, verdict, score, camera, classShares, objects, ...segmentation, result };
}

/** Owes each receiver the frame's message, and then files the frame by its id. A repeat writes the same files. */
export async function announce(sender: Sender, news: News): Promise<void> {
  const { frame, kind } = news;
  if (sender.outboxes.length > 0 && !frame.isSilent) {
    const message = await messageFor(sender, news);
    const key = `${Date.parse(frame.receivedAt)}-${frame.id}-${hashOf(message, 8)}`;
    await Promise.all(sender.outboxes.map((outbox) => outbox.put(key, message)));
  }
  await endedFrames(sender.run).put(frame.id, { ...frame, kind });
}
