// One verdict from all of an item's views.
import { gradeObject } from '../grading/grades/grade.ts';
import { type MeasuredObject, rejectGrade } from '../grading/grades/measures.ts';
import type { ClassShares } from '../grading/types.ts';
import { clumpSize, median } from './places.ts';
import { scoreOfViews } from './score.ts';
import { isAlone, isClear, isWhole, worstOf } from './track.ts';
import type { Item, ItemRules, Passage, View } from './types.ts';

const sizes = ['area', 'length', 'width', 'areaMm2', 'lengthMm', 'widthMm'] as const;
const defects = ['defectCount', 'defectArea', 'defectAreaMm2'] as const;

const trimmed = (value: number, digits = 4) => Number(value.toPrecision(digits));

function joinEach<Name extends keyof View>(views: View[], names: readonly Name[], join: (values: number[]) => number) {
  const given = names.filter((name) => views[0]?.[name] !== undefined);
  const joined = given.map((name) => [name, trimmed(join(views.map((view) => view[name] as number)), 8)]);
  return Object.fromEntries(joined) as Pick<View, Name>;
}

function meanShares(views: View[]): ClassShares {
  const mean = (name: string) => views.reduce((sum, view) => sum + (view.classShares?.[name] ?? 0), 0) / views.length;
  return Object.fromEntries(Object.keys(views[0]?.classShares ?? {}).map((name) => [name, trimmed(mean(name))]));
}

/** Where the model was switched meanwhile: the one that saw it whole most often, and of two such the later. */
function rulesFor(views: View[]): number {
  const wholeCount = (rules: number) => views.filter((view) => view.rules === rules && isWhole(view)).length;
  return [...new Set(views.map(({ rules }) => rules))].reduce((a, b) => (wholeCount(b) >= wholeCount(a) ? b : a));
}

/** Leaves out the views in which an item was joined by another that was not being followed, or taken for a speck. */
function ofOwnSize(views: View[]): View[] {
  const areas = views.filter(isWhole).map(({ area }) => area);
  const own = areas.sort((a, b) => a - b)[(areas.length - 1) >> 1];
  if (own === undefined) return views;
  return views.filter(({ area, touchesEdge }) => area < clumpSize * own && (touchesEdge || area > own / 3));
}

function whyUnseen(views: View[]): string {
  if (views.some(({ sharedWith }) => sharedWith?.length)) return 'It was never seen whole and apart from other goods.';
  return views.every(isAlone)
    ? "It was never seen whole: the frame's edge cut every view."
    : 'It was never seen in one piece.';
}

export function judgeItem(
  { id, views: all, viewCount, position, trustsCutViews }: Passage,
  rulesOf: (rules: number) => ItemRules,
): Item {
  const rules = rulesFor(all);
  const { scoreLimit, grades, falseRejects, model } = rulesOf(rules);
  const views = ofOwnSize(all.filter((view) => view.rules === rules));
  const whole = views.filter(isWhole);
  const seenWhole = whole.length > 0;
  const sized = seenWhole ? whole : [views.reduce((a, b) => (b.area > a.area ? b : a))];
  const judged = seenWhole && trustsCutViews ? views.filter(isClear) : sized;
  const worst = worstOf(judged);

  const measured = { ...joinEach(sized, sizes, median), ...joinEach(judged, defects, (values) => Math.max(...values)) };
  const measures = {
    score: trimmed(
      scoreOfViews(
        judged.map(({ score }) => score),
        falseRejects,
      ),
    ),
    ...measured,
    defectShare: trimmed(Math.min(1, measured.defectArea / measured.area)),
    ...(worst.classShares && { classShares: meanShares(sized) }),
  };
  const graded = gradeObject({ ...measures, touchesEdge: false } as MeasuredObject, grades, scoreLimit, worst.cause);
  const unseen = { verdict: 'reject', ...(grades && { grade: rejectGrade }), reason: whyUnseen(views) } as const;
  return {
    item: id,
    ...(seenWhole ? (graded as Pick<Item, 'verdict' | 'grade' | 'reason'>) : unseen),
    ...measures,
    seenWhole,
    views: viewCount,
    frames: all.map(({ frame }) => frame),
    objectNumbers: all.map(({ number }) => number),
    worstFrame: (worst.score > 0 ? worst : (sized[sized.length >> 1] as View)).frame,
    position,
    ...(model && { model }),
  };
}
