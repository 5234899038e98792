// A run's state in words, for a terminal and for the page's script.
import { counted, grouped, roughly } from '../../shared/service/words.ts';
import type { Condition, RunState } from './state.ts';

export const titles: Record<Condition, string> = {
  'keeping-up': 'Keeping up',
  'catching-up': 'Catching up',
  'falling-behind': 'Falling behind',
  undelivered: 'Messages not delivered',
  waiting: 'Waiting for the first frame',
  idle: 'No frames arriving',
  blocked: 'Held up',
  stalled: 'Stalled',
  failing: 'Frames are failing',
  running: 'Running',
  finished: 'Finished',
  empty: 'No images found',
  paused: 'Paused',
  cancelled: 'Cancelled',
};

/** Whole sentences that follow the title. */
export function explanation(state: RunState): string {
  const { condition, counts, isFeed, backlog, quietFor, secondsLeft, hasProducer } = state;
  const frames = counted(counts.listed, 'frame');
  const done = `${grouped(counts.listed - counts.pending)} of ${frames}${state.isListing ? ' listed so far' : ''} done`;
  const oldest = state.oldestWait >= 1 ? `, the oldest for ${roughly(state.oldestWait)}` : '';
  const waiting = `${counted(backlog, 'frame')} waiting${oldest}.`;
  const lastOne = quietFor === undefined ? 'None is done yet.' : `The last one was done ${roughly(quietFor)} ago.`;
  const problems = state.problems.map((problem) => problem.replace(/(?<![.?])$/, '.')).join(' ');
  const lost = `${grouped(counts.expired + counts.superseded)} of ${frames} were lost`;
  const producer = isFeed ? 'feed' : 'command';
  const suspect = (ifRunning: string) =>
    hasProducer === undefined
      ? `Is its ${producer} running? ${ifRunning}`
      : hasProducer
        ? `Its ${producer} is running. ${ifRunning}`
        : `Its ${producer} has stopped, or cannot write to the store.`;
  const sentences: Record<Condition, string> = {
    'keeping-up': 'Frames are segmented as fast as they arrive.',
    'catching-up': `${waiting} They are done faster than new ones arrive.`,
    'falling-behind': state.isLosing
      ? `${lost}: they expired, or were overwritten before their turn. Add workers, and give each frame a name of its own.`
      : `${waiting} More arrive than can be segmented: add workers.`,
    undelivered: `Frames are segmented, but a receiver does not hear of them. ${problems}`,
    waiting: 'The feed is running, and no image that it reads has reached its folder.',
    idle: `${lastOne} ${suspect('Is the camera?')}`,
    blocked: `${problems} ${waiting}`,
    stalled: `${isFeed ? waiting : `${done}.`} ${lastOne} ${suspect('Is a worker?')}`,
    failing: `Half or more of the latest frames have no result. ${grouped(counts.failed)} of ${frames} failed.`,
    running: secondsLeft === undefined ? `${done}.` : `${done}, about ${roughly(secondsLeft)} left.`,
    finished: `${frames}, the last one ${roughly(quietFor ?? 0)} ago.${counts.failed > 0 ? ` ${grouped(counts.failed)} failed.` : ''}`,
    empty: 'Its inputs held no image that segline reads.',
    paused: isFeed ? 'Its feed takes no frames until it is started again.' : `${done}.`,
    cancelled: `${isFeed ? 'Its feed was stopped' : done}. The command that started it takes it up again.`,
  };
  return sentences[condition];
}
