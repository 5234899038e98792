// The scores of sound and of faulty frames on either side of one axis, and a limit to drag through them.
import { RotateCcw } from 'lucide-preact';
import { useMemo } from 'preact/hooks';
import { aurocOf, type Rate, rateOf } from '../../../grading/evaluation.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import { percent, score, short } from '../format.ts';
import { Command } from './notices.tsx';

const barCount = 40;
const barsToATick = 10;
const stopsInABar = 10;

export const mistakeNames = {
  sound: { title: 'False rejects', noun: 'sound frame' },
  faulty: { title: 'Faults missed', noun: 'faulty frame' },
  empty: { title: 'Objects on a bare belt', noun: 'empty frame' },
};
export type Truth = keyof typeof mistakeNames;

/** How often frames of one kind get the wrong verdict. With `link`, it opens those frames. */
export function MistakeRate({ truth, rate, link }: { truth: Truth; rate?: Rate; link?: string }) {
  const { title, noun } = mistakeNames[truth];
  if (!rate) return null;
  return (
    <a class="figure mistake-rate" href={link}>
      <h3>{title}</h3>
      <b>{percent(rate.count, rate.of)}</b> {grouped(rate.count)} of {counted(rate.of, noun)}
      <small>95% interval: {rate.interval.map((share) => percent(share, 1)).join(' to ')}</small>
    </a>
  );
}

/** The least of 1, 2, 4, 10, 20 and so on, or of their fractions, that reaches `value`. */
function roundAbove(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 4].find((factor) => factor * power >= value) ?? 10);
}

/** The axis holds nearly all sound scores and half of the faulty ones, so a few huge scores do not squeeze the rest. */
function reachOf(sound: number[], faulty: number[], limit: number): number {
  const below = (scores: number[], share: number) =>
    Float64Array.from(scores).sort()[Math.floor(share * (scores.length - 1))] ?? 0;
  return roundAbove(Math.min(40 * limit, Math.max(2 * limit, below(sound, 0.99), below(faulty, 0.5))));
}

/** For each bar, how many of its scores pass and how many are over the limit. The last bar holds every higher score. */
function barsOf(scores: number[], reach: number, limit: number) {
  const bars = Array.from({ length: barCount }, () => ({ passed: 0, rejected: 0 }));
  for (const each of scores) {
    const bar = bars[Math.max(1, Math.min(barCount, Math.ceil((each / reach) * barCount))) - 1];
    if (bar) bar[each > limit ? 'rejected' : 'passed']++;
  }
  return bars;
}

interface HistogramProps {
  truth: 'sound' | 'faulty';
  bars: ReturnType<typeof barsOf>;
  frames: number;
  /** The share of the frames that a bar of full height holds. */
  top: number;
}

function Histogram({ truth, bars, frames, top }: HistogramProps) {
  const part = (count: number, isMistaken: boolean) =>
    count > 0 && <i class={isMistaken ? 'mistaken' : 'right'} style={{ height: `${(100 * count) / frames / top}%` }} />;
  return (
    <div class={`histogram ${truth}`} role="img" aria-label={`Scores of ${truth} frames`}>
      {[0.5, 1].map((height) => (
        <span key={height} class="level" style={{ '--height': `${100 * height}%` }}>
          {percent(height * top, 1)}
        </span>
      ))}
      {bars.map(({ passed, rejected }, bar) => (
        <div key={bar}>
          {part(passed, truth === 'faulty')}
          {part(rejected, truth === 'sound')}
        </div>
      ))}
    </div>
  );
}

export interface LimitChartProps {
  sound: number[];
  faulty: number[];
  /** The limit in force. A score over the limit rejects. */
  limit: number;
  /** Where the user has dragged it, if anywhere. */
  chosen?: number;
  onChoose: (limit?: number) => void;
  /** Where a click on one of the two errors leads. */
  linkTo?: (truth: Truth) => string | undefined;
}

export function LimitChart({ sound, faulty, limit, chosen = limit, onChoose, linkTo }: LimitChartProps) {
  const [reach, auroc] = useMemo(
    () => [reachOf(sound, faulty, limit), aurocOf(sound, faulty)] as const,
    [sound, faulty, limit],
  );
  const halves = (['sound', 'faulty'] as const).map((truth) => {
    const scores = { sound, faulty }[truth];
    const bars = barsOf(scores, reach, chosen);
    const mistakes = bars.reduce((sum, { passed, rejected }) => sum + (truth === 'sound' ? rejected : passed), 0);
    const tallest = Math.max(...bars.map(({ passed, rejected }) => (passed + rejected) / (scores.length || 1)));
    return { truth, bars, frames: scores.length, tallest, rate: rateOf(mistakes, scores.length) };
  });
  const top = Math.max(0.1, ...halves.map(({ tallest }) => Math.ceil(10 * tallest) / 10));
  const at = (value: number) => ({ left: `${100 * Math.min(1, value / reach)}%` });
  const stops = barCount * stopsInABar;
  return (
    <div class="limit-chart">
      <div class="distributions">
        <header class="dim">
          <span>Shares of</span>
          {halves.map(({ truth, frames }) => (
            <span key={truth} class={`key ${truth === 'sound' ? 'good' : 'bad'}`}>
              {counted(frames, mistakeNames[truth].noun)}
            </span>
          ))}
          {auroc !== undefined && <span class="auroc">AUROC {score(auroc)}</span>}
        </header>
        <div class="halves">
          {halves.map((half) => (
            <Histogram key={half.truth} {...half} top={top} />
          ))}
          <input
            type="range"
            aria-label="Limit"
            aria-valuetext={`${chosen}`}
            max={stops}
            value={(stops * chosen) / reach}
            onInput={({ currentTarget }) =>
              onChoose(Number(((Math.max(1, currentTarget.valueAsNumber) * reach) / stops).toPrecision(6)))
            }
          />
          {chosen !== limit && <span class="limit in-force" style={at(limit)} />}
          <span class="limit" style={at(chosen)}>
            <b>Limit {chosen}</b>
          </span>
        </div>
        <div class="ticks">
          {Array.from({ length: barCount / barsToATick + 1 }, (_, tick) => (tick * barsToATick) / barCount).map(
            (share) => (
              <span key={share} style={at(share * reach)}>
                {share === 0 ? 'score 0' : `${short(share * reach)}${share === 1 ? '+' : ''}`}
              </span>
            ),
          )}
        </div>
      </div>
      <div class="mistakes">
        {halves.map(({ truth, rate }) => (
          <MistakeRate key={truth} truth={truth} rate={rate} link={linkTo?.(truth)} />
        ))}
        <div class="flag">
          <Command text={`--score-limit ${chosen}`} />
          <button
            type="button"
            aria-label={`Back to the limit of ${limit}`}
            title={`Back to the limit of ${limit}`}
            disabled={chosen === limit}
            onClick={() => onChoose(undefined)}
          >
            <RotateCcw />
          </button>
        </div>
      </div>
    </div>
  );
}
