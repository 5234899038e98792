// How the verdicts of a run compare with its frames' tag `truth`.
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

/** Nothing where no frame has both a truth and a verdict. */
export function evaluationOf(entries: Iterable<Entry>, scoreLimit: number): Evaluation | undefined {
  const scoreOf = ({ outcome }: Entry) => resultOf(outcome)?.score;
  const known = [...entries].filter(
    (entry) => /^(sound|faulty|empty)$/.test(entry.frame.tags.truth ?? '') && scoreOf(entry) !== undefined,
  );
  if (known.length === 0) return undefined;
  // The limit lies on the border of two bars, and a few huge scores do not squeeze the rest.
  const reach = quantile(
    known.map((entry) => scoreOf(entry) as number),
    0.9,
  ) as number;
  const barsToLimit = [20, 10, 8].find((bars) => (barCount / bars) * scoreLimit >= reach) ?? 8;
  const width = scoreLimit / barsToLimit;
  function scoresOf(truth: string): TruthScores {
    const frames = known.filter(({ frame }) => frame.tags.truth === truth);
    const bars = Array.from({ length: barCount }, () => 0);
    for (const entry of frames) {
      const bar = Math.max(
        0,
        Math.min(barCount, Math.ceil(((scoreOf(entry) as number) / scoreLimit) * barsToLimit)) - 1,
      );
      bars[bar] = (bars[bar] as number) + 1;
    }
    return { frames: frames.length, mistakes: frames.filter(isMistake).length, bars };
  }
  const edges = Array.from({ length: barCount + 1 }, (_, edge) => edge * width);
  return { edges, sound: scoresOf('sound'), faulty: scoresOf('faulty'), empty: scoresOf('empty') };
}
