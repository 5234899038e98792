// How the verdicts of a run compare with its frames' tag `truth`.
import { aurocOf, rateOf } from '../../grading/evaluation.ts';
import type { Entry } from '../../runs/record/run-index.ts';
import { quantile } from '../../runs/reports/activity.ts';
import { resultOf } from '../../shared/contracts/result.ts';
import type { Evaluation, TruthScores } from './api.ts';

const barCount = 40;

/** A sound frame that is rejected, a faulty one that is not, or a bare belt with an object on it. */
export function isMistake({ frame, outcome }: Entry): boolean {
  const verdict = resultOf(outcome)?.verdict;
  const { truth } = frame.tags;
  if (truth === 'sound') return verdict === 'reject';
  return truth === 'faulty' ? verdict !== 'reject' : truth === 'empty' && verdict !== 'empty';
}

const scoresOf = (entries: Entry[]) => entries.map(({ outcome }) => resultOf(outcome)?.score ?? 0);

/** Nothing where no sound or faulty frame has a verdict. */
export function evaluationOf(all: Entry[], scoreLimit: number): Evaluation | undefined {
  const having = (truth: string) =>
    all.filter(({ frame, outcome }) => frame.tags.truth === truth && resultOf(outcome)?.verdict);
  const [sound, faulty] = [having('sound'), having('faulty')];
  const reach = quantile(scoresOf([...sound, ...faulty]), 0.9);
  if (reach === undefined) return undefined;
  // The limit lies on the border of two bars, and a few huge scores do not squeeze the rest.
  const barsToLimit = [20, 10].find((bars) => (barCount / bars) * scoreLimit >= reach) ?? 5;
  function summarise(entries: Entry[]): TruthScores {
    const bars = Array.from({ length: barCount }, () => 0);
    for (const score of scoresOf(entries)) {
      const bar = Math.max(0, Math.min(barCount, Math.ceil((score / scoreLimit) * barsToLimit)) - 1);
      bars[bar] = (bars[bar] as number) + 1;
    }
    return { mistakes: rateOf(entries.filter(isMistake).length, entries.length), bars };
  }
  return {
    edges: Array.from({ length: barCount + 1 }, (_, edge) => (edge * scoreLimit) / barsToLimit),
    auroc: aurocOf(scoresOf(sound), scoresOf(faulty)),
    sound: summarise(sound),
    faulty: summarise(faulty),
    empty: summarise(having('empty')),
  };
}
