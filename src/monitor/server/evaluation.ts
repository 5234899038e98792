// How the verdicts of a run compare with its frames' tag `truth`.
import { isJudged, isMistake, rateOf, type Trial } from '../../grading/evaluation.ts';
import type { Run } from '../../runs/record/run-file.ts';
import type { Entry } from '../../runs/record/run-index.ts';
import { resultOf } from '../../shared/contracts/result.ts';
import { parentOf } from '../../shared/storage/address.ts';
import type { Evaluation } from './api.ts';

/** The folders that hold the sound and faulty examples of `segline evaluate`. Nothing for a run of real goods. */
export function examplesOf({ inputs }: Run): string[] | undefined {
  const paths = Object.values(inputs).flatMap(({ paths, tags }) => (tags?.truth ? paths : []));
  return paths.length > 0 ? [...new Set(paths.map(parentOf))] : undefined;
}

const trialOf = ({ frame, outcome }: Entry) => ({
  truth: frame.tags.truth as Trial['truth'],
  verdict: resultOf(outcome)?.verdict,
});

export const contradictsTruth = (entry: Entry) => isMistake(trialOf(entry));

/** A frame that was not fit to judge is rejected at any limit. */
function scoreOf({ outcome }: Entry): number {
  const { camera, score = 0 } = resultOf(outcome) ?? {};
  return camera?.fit === false ? Number.MAX_VALUE : score;
}

/** Nothing where no sound or faulty frame has a verdict. */
export function evaluationOf(all: Entry[]): Evaluation | undefined {
  const having = (truth: string) => all.filter((entry) => entry.frame.tags.truth === truth && isJudged(trialOf(entry)));
  const [sound, faulty] = [having('sound'), having('faulty')];
  if (sound.length + faulty.length === 0) return undefined;
  const mistakesIn = (entries: Entry[]) => rateOf(entries.filter(contradictsTruth).length, entries.length);
  // A sound frame in which nothing was found is a mistake, but no false reject.
  const falseRejects = rateOf(sound.filter((entry) => trialOf(entry).verdict === 'reject').length, sound.length);
  return {
    scores: { sound: sound.map(scoreOf), faulty: faulty.map(scoreOf) },
    mistakes: { sound: falseRejects, faulty: mistakesIn(faulty), empty: mistakesIn(having('empty')) },
  };
}
