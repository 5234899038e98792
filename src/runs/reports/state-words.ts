// A run's state in words, for a terminal and for the page's script.
import { counted, grouped, percent, roughly } from '../../shared/service/words.ts';
import type { Condition, FeedState, RunState } from './state.ts';
import type { Symptom } from './symptoms.ts';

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
  unfit: 'Pictures not fit to judge',
  rejecting: 'Reject rate is high',
  drifting: 'Camera has drifted',
  running: 'Running',
  finished: 'Finished',
  empty: 'No images found',
  paused: 'Paused',
  cancelled: 'Cancelled',
};

const asSentences = (texts: string[]) => texts.map((text) => text.replace(/(?<![.?])$/, '.')).join(' ');

const symptomWords = (fault: string, symptom?: Symptom) =>
  symptom
    ? `${symptom.count} of the last ${counted(symptom.of, 'frame')} ${fault}. ${asSentences([symptom.cause])}`
    : '';

function rejectWords({ rejectRate }: RunState): string {
  const { rejects = 0, count = 0, usual } = rejectRate ?? {};
  const before = usual === undefined ? '' : `, against ${percent(usual)} before`;
  return `${grouped(rejects)} of the last ${grouped(count)} were rejected${before}.`;
}

function sentencesFor(state: RunState): Record<Condition, string> {
  const { counts, isFeed, backlog, quietFor, secondsLeft, hasProducer } = state;
  const frames = counted(counts.listed, 'frame');
  const done = `${grouped(counts.listed - counts.pending)} of ${frames}${state.isListing ? ' listed so far' : ''} done`;
  const oldest = state.oldestWait >= 1 ? `, the oldest for ${roughly(state.oldestWait)}` : '';
  const waiting = `${counted(backlog, 'frame')} waiting${oldest}.`;
  const lastOne = quietFor === undefined ? 'None is done yet.' : `The last one was done ${roughly(quietFor)} ago.`;
  const lost = `${grouped(counts.expired + counts.superseded)} of ${frames} were lost`;
  const producer = isFeed ? 'feed' : 'command';
  const suspect = (ifRunning: string) =>
    hasProducer === undefined
      ? `Is its ${producer} running? ${ifRunning}`
      : hasProducer
        ? `Its ${producer} is running. ${ifRunning}`
        : `Its ${producer} has stopped, or cannot write to the store.`;
  return {
    'keeping-up': 'Frames are segmented as fast as they arrive.',
    'catching-up': `${waiting} They are done faster than new ones arrive.`,
    'falling-behind': state.isLosing
      ? `${lost}: they expired, or were overwritten before their turn. Add workers, and give each frame a name of its own.`
      : `${waiting} More arrive than can be segmented: add workers.`,
    undelivered: `Frames are segmented, but a receiver does not hear of them. ${asSentences(state.sentences.undelivered)}`,
    waiting: `The feed is running, and no image that it reads has reached ${state.folders.join(' or ') || 'it'}.`,
    idle: `${lastOne} ${suspect('Is the camera?')}`,
    blocked: `${asSentences(state.sentences.blocked)} ${waiting}`,
    stalled: `${isFeed ? waiting : `${done}.`} ${lastOne} ${suspect('Is a worker?')}`,
    failing: symptomWords('failed', state.failures),
    unfit: symptomWords('could not be judged', state.unfit),
    rejecting: rejectWords(state),
    drifting: asSentences(state.sentences.drifting),
    running: secondsLeft === undefined ? `${done}.` : `${done}, about ${roughly(secondsLeft)} left.`,
    finished: `${frames}, the last one ${roughly(quietFor ?? 0)} ago.${counts.failed > 0 ? ` ${grouped(counts.failed)} failed.` : ''}`,
    empty: 'Its inputs held no image that segline reads.',
    paused: isFeed ? 'Its feed takes no frames until it is started again.' : `${done}.`,
    cancelled: `${isFeed ? 'Its feed was stopped' : done}. The command that started it takes it up again.`,
  };
}

/** Its line, where that tells it from the others, and else its folder. */
export const feedName = ({ line, folder }: FeedState, all: FeedState[]) =>
  line !== 'default' && all.filter((other) => other.line === line).length === 1 ? line : folder;

/** Whole sentences that follow the title of its condition, and tell of its other troubles too. */
export function explanation(state: RunState): string {
  const troubled = state.feeds.filter(({ condition, isRetired }) => condition !== 'keeping-up' && !isRetired);
  if (troubled.length > 0)
    return troubled.map((feed) => `${feedName(feed, state.feeds)}: ${explanation(feed)}`).join(' ');
  const sentences = sentencesFor(state);
  return [state.condition, ...state.also].map((condition) => sentences[condition]).join(' ');
}
