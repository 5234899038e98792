// How a run's verdicts agree with the truth, and what another limit would give.
import { useState } from 'preact/hooks';
import type { Evaluation, Grading } from '../../server/api.ts';
import { LimitChart, MistakeRate, type Truth } from '../parts/limit-chart.tsx';
import { runLink } from '../route.ts';

export function EvaluationCard(props: { run: string; evaluation: Evaluation; grading: Grading }) {
  const { run, evaluation, grading } = props;
  const [chosen = grading.scoreLimit, choose] = useState<number>();
  const hasGrades = grading.grades.length > 0;
  const linkTo = (truth: Truth, isOnlyMistakes: boolean) =>
    runLink(run, {
      verdict: isOnlyMistakes ? (truth === 'sound' ? 'reject' : 'mistake') : '',
      tag: `truth=${truth}`,
      order: truth === 'faulty' ? 'lowest-score' : 'highest-score',
    });
  // Grades have bounds of their own, so the errors of their verdicts are not those of any limit.
  const apart: Truth[] = hasGrades ? ['sound', 'faulty', 'empty'] : ['empty'];
  const rates = (
    <div class="mistakes-apart">
      {apart.map((truth) => (
        <MistakeRate key={truth} truth={truth} rate={evaluation.mistakes[truth]} link={linkTo(truth, true)} />
      ))}
    </div>
  );
  return (
    <>
      {hasGrades && (
        <section class="card evaluation" aria-label="With the grades">
          <h2>With the grades</h2>
          {rates}
        </section>
      )}
      <section class="card evaluation" aria-label="Evaluation">
        {hasGrades && <h2>By the score alone, without the grades</h2>}
        <LimitChart
          {...evaluation.scores}
          limit={grading.scoreLimit}
          chosen={chosen}
          onChoose={choose}
          linkTo={(truth) => linkTo(truth, !hasGrades && chosen === grading.scoreLimit)}
        />
        {!hasGrades && evaluation.mistakes.empty && rates}
      </section>
    </>
  );
}
