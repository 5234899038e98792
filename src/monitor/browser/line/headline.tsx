import { WifiOff } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import type { FeedState } from '../../../runs/reports/state.ts';
import { explanation, feedName } from '../../../runs/reports/state-words.ts';
import type { Line, RunSummary } from '../../server/api.ts';
import { Steps } from '../parts/notices.tsx';
import { lookOf } from '../parts/status.tsx';

// From across a room, an old "Keeping up" would pass for a fresh one.
const unknown = { title: 'Not connected', tone: 'quiet', icon: WifiOff };

export const headlineOf = (line: Line, isLost: boolean) => (isLost ? unknown : lookOf(line.progress));

export const lineName = ({ name, lines = [] }: RunSummary) => lines.join(' · ') || name;

function Feeds({ feeds }: { feeds: FeedState[] }) {
  return (
    <ul class="feeds" aria-label="Feeds">
      {feeds.map((feed) => {
        const { title, tone } = lookOf(feed);
        return (
          <li key={feed.folder} class={`key ${feed.isRetired ? 'quiet' : tone}`} title={feed.folder}>
            {feedName(feed, feeds)} <b class="toned">{feed.hasProducer ? title : 'Feed has stopped'}</b>
          </li>
        );
      })}
    </ul>
  );
}

export function Headline(props: { line: Line; isLost: boolean; children: ComponentChildren }) {
  const { line, isLost, children } = props;
  const { title, tone, icon: Icon } = headlineOf(line, isLost);
  return (
    <section class={`headline card ${tone}`}>
      <span class="emblem">
        <Icon />
      </span>
      <div class="words">
        <h1 aria-live="polite">
          <span class="which">{lineName(line.run)}</span> <span class="condition">{title}</span>
        </h1>
        <p>{isLost ? 'The state of the line is not known.' : explanation(line.progress)}</p>
      </div>
      <div class="controls">{children}</div>
      {!isLost && line.progress.feeds.length > 0 && <Feeds feeds={line.progress.feeds} />}
      {!isLost && <Steps {...line.progress} />}
    </section>
  );
}
