import { WifiOff } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { counted, grouped } from '../../../shared/service/words.ts';
import type { Condition, Line, Progress } from '../../server/api.ts';
import { roughly } from '../format.ts';
import { conditions } from '../parts/status.tsx';

export function explanation(
  { condition, counts, oldestWait, quietFor, secondsLeft }: Progress,
  isFeed?: boolean,
): string {
  const waiting = `${counted(counts.pending, 'frame')} waiting, the oldest for ${roughly(oldestWait)}.`;
  const done = `${grouped(counts.listed - counts.pending)} of ${counted(counts.listed, 'frame')} done`;
  const sentences: Record<Condition, string> = {
    'keeping-up': 'Frames are segmented as fast as they arrive.',
    'catching-up': `${waiting} The backlog is shrinking.`,
    'falling-behind': `${waiting} More arrive than can be segmented: add workers.`,
    stalled: `${counted(counts.pending, 'frame')} waiting, and none done for ${roughly(quietFor ?? oldestWait)}. Is the producer running, and a worker?`,
    failing: 'Half or more of the latest frames have no result. Open one to see why.',
    idle:
      quietFor === undefined
        ? 'Waiting for the first frame.'
        : `The last one was done ${roughly(quietFor)} ago. Are the camera and the feed running?`,
    running: secondsLeft === undefined ? `${done}.` : `${done}, about ${roughly(secondsLeft)} left.`,
    finished: `${counted(counts.listed, 'frame')}, the last one ${roughly(quietFor ?? 0)} ago.${counts.failed > 0 ? ` ${grouped(counts.failed)} failed.` : ''}`,
    paused: isFeed ? 'Start its "segline feed" again to go on.' : `${done}. "segline runs resume" goes on.`,
    cancelled: isFeed ? 'Its feed was stopped.' : `${done}.`,
  };
  return sentences[condition];
}

// From across a room, an old "Keeping up" would pass for a fresh one.
const unknown = { title: 'Not connected', tone: 'quiet', icon: WifiOff };

export function Verdict(props: { line: Line; isLost: boolean; children: ComponentChildren }) {
  const { line, isLost, children } = props;
  const { title, tone, icon: Icon } = isLost ? unknown : conditions[line.progress.condition];
  return (
    <section class={`verdict card ${tone}`}>
      <span class="emblem">
        <Icon />
      </span>
      <div>
        <h1 aria-live="polite">{title}</h1>
        <p>{isLost ? 'The state of the line is not known.' : explanation(line.progress, line.run.isFeed)}</p>
      </div>
      <div class="controls">{children}</div>
    </section>
  );
}
