// The scores of sound and of faulty examples on either side of one axis, with the limit and the mistakes.
import { counted, grouped } from '../../../shared/service/words.ts';
import type { Evaluation, TruthScores } from '../../server/api.ts';
import { percent, score, short } from '../format.ts';
import { runLink } from '../route.ts';

const mistakes = {
  sound: { title: 'False rejects', noun: 'sound frame', order: 'highest-score' },
  faulty: { title: 'Faults missed', noun: 'faulty frame', order: 'lowest-score' },
  empty: { title: 'Objects on a bare belt', noun: 'empty frame', order: 'highest-score' },
} as const;
const truths = Object.keys(mistakes) as (keyof typeof mistakes)[];
const tickEvery = 10;

function Histogram({
  truth,
  scores,
  edges,
  limit,
}: {
  truth: string;
  scores: TruthScores;
  edges: number[];
  limit: number;
}) {
  const tallest = Math.max(1, ...scores.bars);
  return (
    <div class={`histogram ${truth}`} role="img" aria-label={`Scores of ${truth} frames`}>
      <span class="key">{truth}</span>
      {scores.bars.map((count, bar) => {
        const [from = 0, to = 0] = edges.slice(bar);
        const range = bar === scores.bars.length - 1 ? `over ${short(from)}` : `${short(from)} to ${short(to)}`;
        const isMistaken = (from + to) / 2 > limit === (truth === 'sound');
        return (
          <i
            key={bar}
            class={count > 0 ? (isMistaken ? 'mistaken' : 'right') : undefined}
            style={{ height: `${(100 * count) / tallest}%` }}
            title={`${counted(count, 'frame')} with a score of ${range}`}
          />
        );
      })}
    </div>
  );
}

export function EvaluationCard({ run, evaluation, limit }: { run: string; evaluation: Evaluation; limit: number }) {
  const { edges } = evaluation;
  const at = (value: number) => ({ left: `${(100 * value) / (edges.at(-1) as number)}%` });
  return (
    <section class="card evaluation" aria-label="Evaluation">
      <div class="distributions">
        {evaluation.auroc !== undefined && <span class="auroc">AUROC {score(evaluation.auroc)}</span>}
        <span class="limit" style={at(limit)}>
          Limit {limit}
        </span>
        <Histogram truth="sound" scores={evaluation.sound} edges={edges} limit={limit} />
        <Histogram truth="faulty" scores={evaluation.faulty} edges={edges} limit={limit} />
        <div class="ticks">
          {edges.map(
            (edge, place) =>
              place % tickEvery === 0 && (
                <span key={edge} style={at(edge)}>
                  {place === 0 ? 'score 0' : `${short(edge)}${place === edges.length - 1 ? '+' : ''}`}
                </span>
              ),
          )}
        </div>
      </div>
      <div class="mistakes">
        {truths.map((truth) => {
          const [{ title, noun, order }, rate] = [mistakes[truth], evaluation[truth].mistakes];
          return (
            rate && (
              <a key={truth} class="figure" href={runLink(run, { verdict: 'mistake', tag: `truth=${truth}`, order })}>
                <h2>{title}</h2>
                <b>{percent(rate.count, rate.of)}</b> {grouped(rate.count)} of {counted(rate.of, noun)}
                <small>95% interval: {rate.interval.map((share) => percent(share, 1)).join(' to ')}</small>
              </a>
            )
          );
        })}
      </div>
    </section>
  );
}
