// What `runs retry` and `runs resume` need to know of the feeds whose frames they finish.
import type { Run } from '../../runs/record/run-file.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { pathWithin } from '../../shared/storage/address.ts';
import { inboxOf, stackSizeFile, stateFile } from '../feed/files.ts';
import type { Message, Sender } from '../feed/message.ts';

export type FeedFinder = Awaited<ReturnType<typeof readFeeds>>;

/** Returns a look-up of the feed whose folder a frame lies in. What its `sender` owes, that feed delivers. */
export async function readFeeds(run: Run) {
  async function read(folder: string) {
    const [state, stack] = await Promise.all([stateFile(run, folder).get(), stackSizeFile(run, folder).get()]);
    const outboxes = (state?.receivers ?? []).map((kind) => inboxOf<Message>(run, folder, kind));
    const sender: Sender = { run, line: state?.line ?? '', outboxes };
    return { folder, sender, stackSize: stack?.bands };
  }
  const innermostFirst = await Promise.all(run.feeds.toSorted((a, b) => b.length - a.length).map(read));
  return ({ input, posted }: Frame) =>
    innermostFirst.find(({ folder }) =>
      posted ? folder === posted.folder : folder === input || pathWithin(folder, input),
    );
}
