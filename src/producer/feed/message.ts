// What receivers and HTTP clients are told of a frame. docs/line.md describes each field.
import type { Judgement } from '../../grading/types.ts';
import type { Run } from '../../runs/record/run-file.ts';
import { type Frame, frameKey, hashOf } from '../../shared/contracts/frame.ts';
import { failureFile, hasResult, isFileless, type Outcome, resultFile } from '../../shared/contracts/result.ts';
import { readDetails } from '../../shared/contracts/result-files.ts';
import { endedFrames, type JsonFolder, type Kind } from './files.ts';

export interface Message extends Pick<Frame, 'id' | 'input' | 'tags' | 'receivedAt'> {
  version: number;
  run: string;
  line: string;
  kind: Kind;
  status: Outcome['status'] | 'pending' | 'judged';
}

/** What a message is made from. */
export interface News {
  frame: Frame;
  kind: Kind;
  outcome?: Outcome;
  /** The verdict, where that came before the outcome. */
  judgement?: Judgement & { model?: string };
}

export interface Sender {
  run: Run;
  line: string;
  outboxes: Pick<JsonFolder<Message>, 'put'>[];
}

const messageVersion = 1;

function headingFor({ run, line }: Sender, { frame, kind }: News, status: Message['status']) {
  const { id, input, tags, receivedAt } = frame;
  return { version: messageVersion, id, run: run.name, line, kind, input, tags, status, receivedAt };
}

function verdictPartOf({ model, verdict, score, camera, classShares, objects = [] }: NonNullable<News['judgement']>) {
  // A mean can hold hundreds of bands.
  return {
    model,
    verdict,
    score,
    camera,
    classShares,
    objects: verdict && objects.map((object) => ({ ...object, mean: undefined })),
  };
}

export async function messageFor(sender: Sender, news: News): Promise<Message> {
  const { frame, outcome } = news;
  const heading = headingFor(sender, news, outcome?.status ?? 'pending');
  return {
    ...heading,
    ...(outcome && { finishedAt: outcome.finishedAt, ...(await findingsOf(sender.run, frame, outcome)) }),
  };
}

/** For a frame that has not ended: what is known before it is segmented. */
export function earlyMessageFor(sender: Sender, news: News): Message {
  const { judgement } = news;
  return { ...headingFor(sender, news, judgement ? 'judged' : 'pending'), ...(judgement && verdictPartOf(judgement)) };
}

async function findingsOf({ store, name }: Run, frame: Frame, outcome: Outcome) {
  const addressOf = (file: string) => store.addressOf(frameKey(name, frame, file));
  if (!hasResult(outcome)) return { error: outcome.error, failure: addressOf(failureFile) };
  const { S, peakS, regionCount, salientCount, salientArea } = outcome;
  const { objects, salientRegions = [] } = (await readDetails(store, name, frame, outcome)) ?? {};
  const segmentation = { S, peakS, regionCount, salientCount, salientArea, salientRegions };
  const result = outcome.isFileless ? undefined : addressOf(resultFile);
  return { ...verdictPartOf({ ...outcome, objects }), ...segmentation, result };
}

/** Owes each receiver the frame's message, and then files the frame by its id. A repeat writes the same files. */
export async function announce(sender: Sender, news: News): Promise<void> {
  const { frame, kind } = news;
  // With `--track`, what a frame shows is told in its items' messages.
  const isInItems = sender.run.recipe.track && hasResult(news.outcome) && news.outcome.camera?.fit !== false;
  if (sender.outboxes.length > 0 && !frame.isSilent && !isInItems) {
    const message = await messageFor(sender, news);
    const key = `${Date.parse(frame.receivedAt)}-${frame.id}-${hashOf(message, 8)}`;
    await Promise.all(sender.outboxes.map((outbox) => outbox.put(key, message)));
  }
  if (!isFileless(news.outcome)) await endedFrames(sender.run).put(frame.id, { ...frame, kind });
}
