// Which run a line or a folder writes to now. A feed that is started with another recipe gets another run.
import { isAlive } from '../../runs/record/producer-status.ts';
import type { LineAddress, Progress } from './api.ts';
import type { RunWatch } from './run-watch.ts';

const feedsOf = ({ producers }: RunWatch) =>
  producers.flatMap((report) =>
    report.feed ? { ...report, folder: report.feed.folder, isAlive: isAlive(report) } : [],
  );

const feedsAt = (watch: RunWatch, { line, folder }: LineAddress) =>
  feedsOf(watch).filter((feed) => (line ?? feed.line) === feed.line && (folder ?? feed.folder) === feed.folder);

/** It goes by the feed that started last, dead or alive, so that a feed's death never moves the view off it. */
export function runAt(watches: RunWatch[], address: LineAddress): RunWatch | undefined {
  const starts = watches.flatMap((watch) => feedsAt(watch, address).map(({ startedAt }) => ({ watch, startedAt })));
  return starts.sort((a, b) => b.startedAt - a.startedAt)[0]?.watch;
}

/** By its line, or else by its folder, unless the feed of another run is running there too. */
export function addressOf(watches: RunWatch[], watch: RunWatch): LineAddress {
  const feeds = feedsOf(watch).sort((a, b) => b.startedAt - a.startedAt);
  const addresses: LineAddress[] = [
    ...feeds.flatMap(({ line }) => (line === 'default' ? [] : { line })),
    ...feeds.map(({ folder }) => ({ folder })),
  ];
  const isShared = (address: LineAddress) =>
    watches.some((other) => other !== watch && feedsAt(other, address).some((feed) => feed.isAlive));
  return addresses.find((address) => runAt(watches, address) === watch && !isShared(address)) ?? { run: watch.name };
}

/** The command that starts a run's feed would start a second one, where another run's follows the same folder now. */
export function withSuccessor(progress: Progress, watches: RunWatch[], watch: RunWatch): Progress {
  if (!progress.isFeed || progress.hasProducer) return progress;
  const follows = (other: RunWatch) =>
    feedsOf(other).some((feed) => feed.isAlive && watch.run?.feeds.includes(feed.folder));
  const successor = watches.find((other) => other !== watch && follows(other));
  return successor ? { ...progress, steps: [], movedTo: successor.name } : progress;
}
