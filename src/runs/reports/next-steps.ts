// Whole commands that get a run going again.
import { isPostsOnly } from '../../shared/contracts/frame.ts';
import { counted, printable, quoted } from '../../shared/service/words.ts';
import type { ProducerReport } from '../record/producer-status.ts';
import type { Run } from '../record/run-file.ts';
import { commandFor, programName } from './commands.ts';
import { recipeFlags } from './recipe-flags.ts';
import type { RunState } from './state.ts';

export interface Step {
  purpose: string;
  command: string;
}

function feedStep(run: Run, folder: string, producers: ProducerReport[]): Step {
  const { line = 'default', feed } = producers.find((report) => report.feed?.folder === folder) ?? {};
  // A model brings the method's parameters itself.
  const implied = 'model' in run.recipe.attachments ? Object.keys(run.recipe.parameters) : [];
  const words = [
    'feed',
    ...(isPostsOnly(folder) ? [] : [folder]),
    '--out',
    run.store.address,
    '--run',
    run.name,
    ...(line === 'default' ? [] : ['--line', line]),
    ...(feed?.stackSize ? ['--stack-size', `${feed.stackSize}`] : []),
    ...recipeFlags(run, implied),
  ];
  return {
    purpose: 'Start its feed, adding any other flags that it had, such as --webhook, --redis or --keep',
    command: [programName, ...words.map(quoted)].join(' '),
  };
}

/** None where the run is under way, over or cancelled. */
function stepsToMove(run: Run, state: RunState, producers: ProducerReport[]): Step[] {
  const { condition, isFeed, hasProducer, feeds } = state;
  if (feeds.length > 0) {
    return feeds.flatMap((feed) =>
      feed.isRetired ? [] : stepsToMove({ ...run, feeds: [feed.folder] }, feed, producers),
    );
  }
  // A model would reject made-up oranges, and the line's receivers would hear of it.
  if (condition === 'waiting' && !run.recipe.attachments.model) {
    return run.feeds
      .filter((folder) => !isPostsOnly(folder))
      .map((folder) => ({
        purpose: `Have the camera write into ${printable(folder)}, or copy an image there. To try it with no camera`,
        command: `${programName} simulate ${quoted(folder)} --count 20 --rate 5`,
      }));
  }
  if (condition === 'stalled' && hasProducer) {
    return [{ purpose: 'If it uses a queue, start a worker', command: `${programName} worker --redis REDIS_URL` }];
  }
  if (condition !== 'paused' && condition !== 'stalled' && (condition !== 'idle' || hasProducer)) return [];
  if (isFeed) return run.feeds.map((folder) => feedStep(run, folder, producers));
  return [{ purpose: 'Go on with it', command: commandFor('runs resume', run) }];
}

export function nextSteps(run: Run, state: RunState, producers: ProducerReport[]): Step[] {
  const steps = stepsToMove(run, state, producers);
  if (state.leftOver === 0 || state.condition === 'cancelled') return steps;
  const purpose = `Do the ${counted(state.leftOver, 'frame')} that a retry left`;
  return [...steps, { purpose, command: commandFor('runs resume', run) }];
}

/** Nothing where no frame needs it, or where it would be refused. */
export const retryCommand = (run: Run, { state, counts }: RunState) =>
  state !== 'cancelled' && counts.failed + counts.expired > 0 ? commandFor('runs retry', run) : undefined;
