// How the verdicts of a run compare with its frames' tag `truth`.
import { rateOf } from '../../grading/evaluation.ts';
import type { Entry } from '../../runs/record/run-index.ts';
import { resultOf } from '../../shared/contracts/result.ts';
import type { Evaluation } from './api.ts';

/** A sound frame that is rejected, a faulty one that is not, or a bare belt with an object on it. */
export function isMistake({ frame, outcome }: Entry): boolean {
  const verdict = resultOf(outcome)?.verdict;
  const { truth } = frame.tags;
  if (truth === 'sound') return verdict === 'reject';
  return truth === 'faulty' ? verdict !== 'reject' : truth === 'empty' && verdict !== 'empty';
}

/** A frame that was not fit to judge is rejected at any limit. */
function scoreOf({ outcome }: Entry): number {
  const { verdict, objectCount, score = 0 } = resultOf(outcome) ?? {};
  return verdict === 'reject' && !objectCount ? Number.MAX_VALUE : score;
}

/** Nothing where no sound or faulty frame has a verdict. */
export function evaluationOf(all: Entry[]): Evaluation | undefined {
  const having = (truth: string) =>
    all.filter(({ frame, outcome }) => frame.tags.truth === truth && resultOf(outcome)?.verdict);
  const [sound, faulty] = [having('sound'), having('faulty')];
  if (sound.length + faulty.length === 0) return undefined;
  const mistakesIn = (entries: Entry[]) => rateOf(entries.filter(isMistake).length, entries.length);
  return {
    scores: { sound: sound.map(scoreOf), faulty: faulty.map(scoreOf) },
    mistakes: { sound: mistakesIn(sound), faulty: mistakesIn(faulty), empty: mistakesIn(having('empty')) },
  };
}
