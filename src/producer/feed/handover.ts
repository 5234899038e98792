// What a feed takes over from its line's other runs, so that a change of run loses no message and repeats none.
import pMap from 'p-map';
import { RecordWriter } from '../../runs/record/record-writer.ts';
import type { Run } from '../../runs/record/run-file.ts';
import { type Frame, type InputFile, postedKey } from '../../shared/contracts/frame.ts';
import { publishFailure } from '../../shared/contracts/result-files.ts';
import type { Log } from '../../shared/service/log.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { counted } from '../../shared/service/words.ts';
import { recall } from './checkpoint.ts';
import { endedFrames, inboxOf } from './files.ts';
import { markOf } from './framing.ts';
import type { FedRun } from './starts.ts';

interface Successor {
  run: Run;
  folder: string;
  receivers: { kind: string }[];
  outages: Outages;
  log: Log;
}

const atOnce = { concurrency: 8 };

/** Each message is in the new inbox before it leaves the old one. It still names the run that has its result. */
export async function takeOverMessages({ run, folder, receivers, log }: Successor, earlier: FedRun): Promise<void> {
  for (const kind of ['webhook', 'mqtt']) {
    const [from, to] = [inboxOf(earlier.run, folder, kind), inboxOf(run, folder, kind)];
    const keys = await from.ids();
    if (keys.length === 0) continue;
    const owed = `${counted(keys.length, 'message')} that the run ${earlier.run.name} owes`;
    if (!receivers.some((receiver) => receiver.kind === kind)) {
      log.warn({}, `Not sending ${owed}, since this feed has no --${kind}`);
      continue;
    }
    async function move(key: string): Promise<void> {
      const message = await from.get(key);
      if (message) await to.put(key, message);
      await from.delete(key);
    }
    await pMap(keys, move, atOnce);
    log.info({}, `Took over ${owed}`);
  }
}

/** The new run has neither the old one's switches nor its copies of references and posted pictures. */
async function movedTo(run: Run, from: Run, frame: Frame): Promise<Frame> {
  const uncopied = (files?: InputFile[]) => files?.map((file) => ({ ...file, sha256: undefined }));
  const [oldKey, key] = [postedKey(from.name, frame), postedKey(run.name, frame)];
  const picture = oldKey && (await from.store.get(oldKey));
  if (key && picture) await run.store.put(key, picture);
  const address = key && run.store.addressOf(key);
  const input = address && { input: address, files: [{ ...(frame.files[0] as InputFile), address }] };
  return { ...frame, switch: undefined, white: uncopied(frame.white), dark: uncopied(frame.dark), ...input };
}

/**
 * Moves the live frames that `earlier` left unfinished into the new run's inbox.
 * Gives the marks of the folder's files that need no further message.
 */
export async function takeOverFrames(successor: Successor, earlier: Run, isThere: (address: string) => boolean) {
  const { run, folder, outages } = successor;
  const { known, unfinished } = await recall(earlier, folder, isThere);
  const settled = new Set(known.keys());
  const inbox = inboxOf<Frame>(earlier, folder, 'posted');
  const live = new Map<string, Frame>();
  for (const { frame, isLive } of unfinished) {
    if (isLive) live.set(frame.id, frame);
    else if (!frame.isSilent) for (const file of frame.files) settled.delete(markOf(file));
  }
  for (const frame of await pMap(await inbox.ids(), (id) => inbox.get(id), atOnce))
    if (frame) live.set(frame.id, frame);

  const record = new RecordWriter(earlier, outages);
  async function move(frame: Frame): Promise<void> {
    if (!(await endedFrames(earlier).get(frame.id))) {
      await inboxOf<Frame>(run, folder, 'posted').put(frame.id, await movedTo(run, earlier, frame));
      const error = { code: 'superseded', message: `${frame.input} was left to the line's next run, ${run.name}.` };
      const outcome = await publishFailure(earlier.store, earlier.name, frame, error);
      await record.flush(record.append({ outcome }, 0));
    }
    await inbox.delete(frame.id);
  }
  if (earlier.state !== 'cancelled') await pMap(live.values(), move, atOnce);
  return settled;
}
