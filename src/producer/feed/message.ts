// What receivers and HTTP clients are told of a frame. docs/line.md describes each field.
import type { Run } from '../../runs/record/run-file.ts';
import { type Frame, frameKey, hashOf } from '../../shared/contracts/frame.ts';
import {
  type EarlyResult,
  failureFile,
  hasResult,
  isFileless,
  type Outcome,
  resultFile,
  toldMeasures,
} from '../../shared/contracts/result.ts';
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
  early?: EarlyResult;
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

const addressOf = ({ store, name }: Run, frame: Frame, file: string) => store.addressOf(frameKey(name, frame, file));

function findingsOf(run: Run, frame: Frame, found: EarlyResult) {
  const { model, verdict, score, camera, classShares, objects = [], salientRegions = [] } = found;
  if (!found.status) return { model, verdict, score, camera };
  return {
    model,
    verdict,
    score,
    camera,
    classShares,
    // A mean can hold hundreds of bands.
    objects: verdict && objects.map((object) => ({ ...object, mean: undefined })),
    ...Object.fromEntries(toldMeasures.map((name) => [name, found[name]])),
    salientRegions,
    result: found.isFileless ? undefined : addressOf(run, frame, resultFile),
  };
}

export async function messageFor(sender: Sender, news: News): Promise<Message> {
  const [{ run }, { frame, outcome }] = [sender, news];
  const heading = headingFor(sender, news, outcome?.status ?? 'pending');
  if (!outcome) return heading;
  const ending = hasResult(outcome)
    ? findingsOf(run, frame, { ...outcome, ...(await readDetails(run.store, run.name, frame, outcome)) })
    : { error: outcome.error, failure: addressOf(run, frame, failureFile) };
  return Object.assign(heading, { finishedAt: outcome.finishedAt, ...ending });
}

/** For a frame that has not ended: what is known so far. */
export function earlyMessageFor(sender: Sender, news: News): Message {
  const { frame, early } = news;
  if (!early) return headingFor(sender, news, 'pending');
  return { ...headingFor(sender, news, early.status ?? 'judged'), ...findingsOf(sender.run, frame, early) };
}

/** Owes each receiver the frame's message. A repeat writes the same files. */
export async function announce(sender: Sender, news: News): Promise<void> {
  const { frame } = news;
  // With `--track`, what a frame shows is told in its items' messages.
  const isInItems = sender.run.recipe.track && hasResult(news.outcome) && news.outcome.camera?.fit !== false;
  if (sender.outboxes.length > 0 && !frame.isSilent && !isInItems) {
    const message = await messageFor(sender, news);
    const key = `${Date.parse(frame.receivedAt)}-${frame.id}-${hashOf(message, 8)}`;
    await Promise.all(sender.outboxes.map((outbox) => outbox.put(key, message)));
  }
}

/** Files a frame by its id. Call it once no message and no item needs the frame, since no later feed takes it up. */
export async function fileAsEnded(run: Run, { frame, kind, outcome }: News): Promise<void> {
  if (!isFileless(outcome)) await endedFrames(run).put(frame.id, { ...frame, kind });
}
