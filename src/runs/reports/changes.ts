// What two runs decided differently about one frame, and how many frames changed each way.
import type { ResultSummary } from '../../shared/contracts/result.ts';
import { counted, grouped, printable } from '../../shared/service/words.ts';

/** The weightiest first. */
export const decisions = ['verdict', 'grade', 'salient'] as const;

export interface Change {
  decision: (typeof decisions)[number];
  /** Such as `pass to reject`. */
  way: string;
}

type GradeCounts = ResultSummary['gradeCounts'];

/** Such as `extra`, or `2 extra + juice`. */
export const gradesOf = (counts: GradeCounts = {}) =>
  Object.entries(counts)
    .filter(([, count]) => count > 0)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([grade, count]) => (count === 1 ? grade : `${count} ${grade}`))
    .join(' + ');

/** The grades that `counts` has beyond those of `others`. */
function gradesBeyond(counts: GradeCounts = {}, others: GradeCounts = {}): string {
  const taken = new Map(Object.entries(others));
  const beyond = Object.entries(counts).map(([grade, count]) => [grade, count - (taken.get(grade) ?? 0)] as const);
  return gradesOf(Object.fromEntries(beyond));
}

const fewerOrMore = (noun: string, before = 0, now = 0) =>
  now === before ? undefined : `${now < before ? 'fewer' : 'more'} ${noun}`;

/** Each gives the way in which a decision changed, if both runs took it. */
const waysOf: Record<Change['decision'], (before: ResultSummary, now: ResultSummary) => string | undefined> = {
  verdict(before, now) {
    if (!before.verdict || !now.verdict) return undefined;
    if (before.verdict !== now.verdict) return `${before.verdict} to ${now.verdict}`;
    return fewerOrMore('objects rejected', before.rejectCount, now.rejectCount);
  },
  grade({ gradeCounts: before }, { gradeCounts: now }) {
    const [lost, gained] = [gradesBeyond(before, now), gradesBeyond(now, before)];
    return before && now && (lost || gained) ? `${lost || 'none'} to ${gained || 'none'}` : undefined;
  },
  salient({ salientCount: before }, { salientCount: now }) {
    if (before > 0 !== now > 0) return now > 0 ? 'none to some' : 'some to none';
    return fewerOrMore('regions', before, now);
  },
};

export const changesBetween = (before?: ResultSummary, now?: ResultSummary): Change[] =>
  decisions.flatMap((decision) => {
    const way = before && now && waysOf[decision](before, now);
    return way ? [{ decision, way }] : [];
  });

/** `frames` holds the changes of each frame that has a result in both runs. */
export function changeNotes(opening: string, frames: Change[][]): string[] {
  const changed = frames.filter((changes) => changes.length > 0);
  const lines = decisions.flatMap((decision) => {
    const ways = new Map<string, number>();
    for (const change of changed.flat()) {
      if (change.decision === decision) ways.set(change.way, (ways.get(change.way) ?? 0) + 1);
    }
    const commonest = [...ways].sort(([, a], [, b]) => b - a);
    return commonest.map(([way, count]) => `  ${decision}, ${printable(way)}: ${counted(count, 'frame')}`);
  });
  const share = `${grouped(changed.length)} of the ${counted(frames.length, 'frame')} with a result in both`;
  return [`${opening}, the verdict, a grade or salient changed in ${share}.`, ...lines];
}
