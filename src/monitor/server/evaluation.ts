// How the verdicts of a run compare with its frames' tag `truth`.
import { rateOf } from '../../grading/evaluation.ts';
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
