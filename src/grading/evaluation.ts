// How well a model's verdicts, defects and classes agree with the truth.
import { defectMark, type ExampleKind } from './examples.ts';
import type { InspectedRegion, Judgement } from './types.ts';

/** How a frame's regions lie on its marks, in pixels. */
export interface MarkCounts {
  defect?: { marked: number; found: number; both: number };
  /** For each marked class, how many of its pixels were given each class. */
  classes: Map<string, Map<string, number>>;
}

export interface Trial extends Pick<Judgement, 'verdict' | 'score' | 'camera'> {
  input: string;
  truth: ExampleKind;
  /** That of its object with the highest score. */
  reason?: string;
  marks?: MarkCounts;
}

export interface Rate {
  count: number;
  of: number;
  share: number;
  /** Wilson's 95% interval. */
  interval: [low: number, high: number];
}

const worstCount = 10;
const falseRejectSteps = [0, 0.01, 0.02, 0.05, 0.1, 0.2];

const sum = (values: Iterable<number>) => [...values].reduce((total, value) => total + value, 0);
const addTo = (counts: Map<string, number>, name: string, count: number) =>
  counts.set(name, (counts.get(name) ?? 0) + count);

export function rateOf(count: number, of: number): Rate | undefined {
  if (of === 0) return undefined;
  const z = 1.959964;
  const spread = z * Math.sqrt((count * (of - count)) / of + z ** 2 / 4);
  const bound = (side: number) => Math.min(1, Math.max(0, (count + z ** 2 / 2 + side * spread) / (of + z ** 2)));
  return { count, of, share: count / of, interval: [bound(-1), bound(1)] };
}

/** The chance that a faulty frame scores above a sound one, with ties as half. */
export function aurocOf(sound: number[], faulty: number[]): number | undefined {
  if (sound.length === 0 || faulty.length === 0) return undefined;
  const sorted = Float64Array.from(sound).sort();
  let [below, notAbove, wins] = [0, 0, 0];
  for (const score of Float64Array.from(faulty).sort()) {
    while ((sorted[below] ?? Number.NaN) < score) below++;
    while ((sorted[notAbove] ?? Number.NaN) <= score) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / (sound.length * faulty.length);
}

export function countMarks(
  labels: ArrayLike<number>,
  regions: InspectedRegion[],
  marks: Record<string, Uint8Array>,
): MarkCounts {
  const counts: MarkCounts = { classes: new Map() };
  for (const [name, mark] of Object.entries(marks)) {
    const byLabel = new Uint32Array(regions.length + 1);
    for (let pixel = 0; pixel < mark.length; pixel++) if (mark[pixel]) (byLabel[labels[pixel] as number] as number)++;
    const markedIn = ({ label }: InspectedRegion) => byLabel[label] as number;
    if (name === defectMark) {
      const defects = regions.filter(({ defect }) => defect);
      counts.defect = {
        marked: sum(regions.map(markedIn)),
        found: sum(defects.map(({ area }) => area)),
        both: sum(defects.map(markedIn)),
      };
    } else {
      const given = new Map<string, number>();
      for (const region of regions)
        if (region.class && markedIn(region) > 0) addTo(given, region.class, markedIn(region));
      if (given.size > 0) counts.classes.set(name, given);
    }
  }
  return counts;
}

/** What the score alone would give at the lowest limits that keep the false rejects within some usual shares. */
function otherLimits(sound: number[], faulty: number[]) {
  const falling = sound.toSorted((a, b) => b - a);
  const limits = new Set(falseRejectSteps.map((share) => falling[Math.floor(share * sound.length)] ?? 0));
  const shareOver = (scores: number[], limit: number) =>
    scores.length > 0 ? scores.filter((score) => score > limit).length / scores.length : undefined;
  return [...limits]
    .filter((limit) => limit > 0 && limit < Infinity)
    .map((limit) => ({ limit, falseRejects: shareOver(sound, limit), caught: shareOver(faulty, limit) }));
}

type Judged = Pick<Trial, 'truth' | 'verdict'>;

const rightVerdicts: Partial<Record<ExampleKind, Trial['verdict']>> = {
  sound: 'pass',
  faulty: 'reject',
  empty: 'empty',
};

/** Goods that the frame's edge cuts were not judged, and are neither right nor wrong. */
const isLeftOut = ({ truth, verdict }: Judged) => verdict === 'partial' && (truth === 'sound' || truth === 'faulty');
export const isJudged = (trial: Judged) => Boolean(trial.verdict && rightVerdicts[trial.truth]) && !isLeftOut(trial);
export const isMistake = (trial: Judged) => isJudged(trial) && trial.verdict !== rightVerdicts[trial.truth];

/** A frame that is not fit is rejected at any limit. */
const scoreOf = ({ score = 0, camera }: Trial) => (camera?.fit === false ? Infinity : score);

function judgeVerdicts(trials: Trial[]) {
  const [sound, faulty, empty] = ['sound', 'faulty', 'empty'].map((kind) =>
    trials.filter((trial) => trial.truth === kind && isJudged(trial)),
  ) as [Trial[], Trial[], Trial[]];
  const rateIn = (some: Trial[], wanted: Trial['verdict']) =>
    rateOf(some.filter(({ verdict }) => verdict === wanted).length, some.length);
  const worst = (some: Trial[], order: number) =>
    some
      .filter(isMistake)
      .sort((a, b) => order * (scoreOf(a) - scoreOf(b) || 0))
      .slice(0, worstCount)
      .map(({ input, truth, verdict, score, reason }) => ({ input, truth, verdict, score, reason }));
  return {
    falseRejects: rateIn(sound, 'reject'),
    caught: rateIn(faulty, 'reject'),
    foundEmpty: rateIn(empty, 'empty'),
    auroc: aurocOf(sound.map(scoreOf), faulty.map(scoreOf)),
    limits: otherLimits(sound.map(scoreOf), faulty.map(scoreOf)),
    mistakes: [...worst(faulty, 1), ...worst(sound, -1), ...worst(empty, -1)],
    /** They are in none of the figures. */
    partial: trials.filter(isLeftOut).map(({ input }) => input),
    /** They count as rejects. */
    unfit: trials.flatMap(({ input, camera }) => (camera?.fit === false ? [{ input, cause: camera.cause }] : [])),
  };
}

type Scores = { score: number }[];

/** The errors at a model's own limit, from the scores that teaching gave its examples. */
export function heldOutErrors(heldOut: { sound: Scores; faulty: Scores }) {
  const [sound, faulty] = [heldOut.sound.map(({ score }) => score), heldOut.faulty.map(({ score }) => score)];
  const rejected = (scores: number[]) => rateOf(scores.filter((score) => score > 1).length, scores.length);
  return { falseRejects: rejected(sound), caught: rejected(faulty), auroc: aurocOf(sound, faulty) };
}

export interface Change extends Pick<Trial, 'input' | 'truth'> {
  before: Pick<Trial, 'verdict' | 'score'>;
  after: Pick<Trial, 'verdict' | 'score'>;
}

/**
 * Which of an old model's mistakes a new one mends, which it adds, and which remain, among the inputs that both tried.
 * Leaving goods unjudged as `partial` mends no mistake, and adds one where they had their right verdict.
 */
export function compareVerdicts(before: Trial[], after: Trial[]): Record<'mended' | 'added' | 'remaining', Change[]> {
  const earlier = new Map(before.map((trial) => [trial.input, trial]));
  const changes = { mended: [] as Change[], added: [] as Change[], remaining: [] as Change[] };
  for (const now of after) {
    const { input, truth } = now;
    const old = earlier.get(input);
    if (!old?.verdict || !now.verdict || !rightVerdicts[truth] || (isLeftOut(old) && !isMistake(now))) continue;
    const [wasWrong, isWrong] = [isMistake({ ...old, truth }), now.verdict !== rightVerdicts[truth]];
    const change = {
      input,
      truth,
      before: { verdict: old.verdict, score: old.score },
      after: { verdict: now.verdict, score: now.score },
    };
    if (wasWrong || isWrong) changes[wasWrong ? (isWrong ? 'remaining' : 'mended') : 'added'].push(change);
  }
  return changes;
}

function judgeDefects(trials: Trial[]) {
  const marked = trials.flatMap(({ marks, verdict }) =>
    verdict && verdict !== 'partial' && marks?.defect?.marked ? [marks.defect] : [],
  );
  const onMark = rateOf(marked.filter(({ both }) => both > 0).length, marked.length);
  return (
    onMark && {
      onMark,
      meanOverlap: sum(marked.map(({ marked, found, both }) => both / (marked + found - both))) / marked.length,
    }
  );
}

function judgeClasses(trials: Trial[]) {
  const rows = new Map<string, Map<string, number>>();
  for (const [name, given] of trials.flatMap(({ marks }) => [...(marks?.classes ?? [])])) {
    const row = rows.get(name) ?? new Map<string, number>();
    for (const [found, pixels] of given) addTo(row, found, pixels);
    rows.set(name, row);
  }
  if (rows.size === 0) return undefined;
  const right = sum([...rows].map(([name, row]) => row.get(name) ?? 0));
  return {
    accuracy: right / sum([...rows.values()].map((row) => sum(row.values()))),
    /** In pixels, by the marked class and then by the one that was found. */
    confusion: Object.fromEntries([...rows].map(([name, row]) => [name, Object.fromEntries(row)])),
  };
}

export type Evaluation = ReturnType<typeof evaluate>;

export const evaluate = (trials: Trial[]) => ({
  ...judgeVerdicts(trials),
  defects: judgeDefects(trials),
  classes: judgeClasses(trials),
});
