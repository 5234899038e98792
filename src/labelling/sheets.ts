// The lists of pictures that the page offers. It runs in the browser.
import { exampleKinds } from '../grading/examples.ts';
import type { Groups, Judged, Picture } from './api.ts';

export interface Sheet {
  key: string;
  section: 'Worth a look' | 'The run' | 'Look-alikes' | 'Examples';
  title: string;
  /** What the pictures are, and what to do with them. */
  advice: string;
  ids: string[];
}

export interface SheetInputs {
  pictures: ReadonlyMap<string, Picture>;
  groups: Groups;
  /** The score limit that the user has chosen for the latest model. */
  limit: number;
  runLimit?: number;
}

const suggestions = 30;
/** A pass is a near miss from this share of the limit on. */
const nearShare = 0.7;

/** A picture that is not fit has no object, and is rejected at any limit. */
const hasGoods = (judged?: Judged) => Boolean(judged?.objectCount) && judged?.verdict !== 'partial';

/** The verdict that another score limit than the model's own would give. */
export function verdictAt(judged: Judged | undefined, limit: number): Judged['verdict'] {
  if (limit === 1 || !hasGoods(judged)) return judged?.verdict;
  return (judged?.score ?? 0) > limit ? 'reject' : 'pass';
}

/** Nothing where the label or the verdict is missing. */
function isRight({ kind }: Picture, verdict: Judged['verdict']): boolean | undefined {
  if (!verdict || !kind || kind === 'other') return undefined;
  return kind === 'empty' ? verdict === 'empty' : (kind === 'faulty') === (verdict === 'reject');
}

/** Why an example may be in the wrong folder. A held-out score tells more than that of a model which has seen it. */
export function doubtAbout(picture: Picture, limit: number): string | undefined {
  const { kind, doubt, heldOut, judged } = picture;
  if (doubt) return doubt;
  if (kind === 'empty' && hasGoods(judged)) return 'The model finds an object in it.';
  if (kind !== 'sound' && kind !== 'faulty') return undefined;
  if (heldOut === undefined || heldOut > limit === (kind === 'faulty')) return undefined;
  return `A model taught without it ${kind === 'sound' ? 'rejects' : 'passes'} it.`;
}

/** Those whose scores are nearest the limit, from each group in turn so that they differ. */
function mostHelpful(unlabelled: Picture[], { groups, odd }: Groups, limit: number): Picture[] {
  const groupOf = new Map([...groups, odd].flatMap((ids, group) => ids.map((id) => [id, group] as const)));
  const gapOf = ({ judged }: Picture) => Math.abs(Math.log(Math.max(judged?.score ?? 0, 0.01) / limit));
  const taken = new Map<number | undefined, number>();
  return unlabelled
    .filter(({ judged }) => hasGoods(judged))
    .sort((a, b) => gapOf(a) - gapOf(b))
    .slice(0, 2 * suggestions)
    .map((picture) => {
      const turn = (taken.get(groupOf.get(picture.id)) ?? 0) + 1;
      taken.set(groupOf.get(picture.id), turn);
      return { picture, turn };
    })
    .sort((a, b) => a.turn - b.turn)
    .slice(0, suggestions)
    .map(({ picture }) => picture);
}

export function sheetsOf({ pictures, groups, limit, runLimit }: SheetInputs): Sheet[] {
  const all = [...pictures.values()];
  const unlabelled = all.filter(({ kind }) => !kind);
  const grouped = new Set([...groups.groups.flat(), ...groups.odd]);
  const now = ({ judged }: Picture) => verdictAt(judged, limit);
  const rising = (some: Picture[], by: 'before' | 'judged' = 'judged') =>
    some.sort((a, b) => (a[by]?.score ?? 0) - (b[by]?.score ?? 0)).map(({ id }) => id);
  const changed = (was: boolean) =>
    rising(all.filter((each) => isRight(each, each.before?.verdict) === was && isRight(each, now(each)) === !was));
  const turned = (from: string, to: string) =>
    rising(unlabelled.filter((each) => runLimit && each.before?.verdict === from && now(each) === to));
  const inRun = (verdict: string) =>
    runLimit ? all.filter((each) => each.isInSource && each.before?.verdict === verdict) : [];
  const earlier = runLimit ? 'the run' : 'the model before';

  const sheet = (section: Sheet['section']) => (key: string, title: string, advice: string, ids: string[]) => ({
    key,
    section,
    title,
    advice,
    ids,
  });
  const [worthALook, ofRun, alike] = [sheet('Worth a look'), sheet('The run'), sheet('Look-alikes')];
  return [
    worthALook(
      'helpful',
      'Would help most',
      'The model is least sure of these. Label them, and teach again.',
      rising(mostHelpful(unlabelled, groups, limit)),
    ),
    worthALook(
      'misfiled',
      'Perhaps misfiled',
      'The model disagrees with these labels. Change those that are wrong.',
      rising(all.filter((each) => doubtAbout(each, limit))),
    ),
    worthALook('mended', 'Mended', `The new model gets these right, and ${earlier} did not.`, changed(false)),
    worthALook('broken', 'Broken', `The new model gets these wrong, and ${earlier} did not.`, changed(true)),
    worthALook('freed', 'Now passed', 'The run rejected these, and they have no label.', turned('reject', 'pass')),
    worthALook('stopped', 'Now rejected', 'The run passed these, and they have no label.', turned('pass', 'reject')),
    worthALook(
      'rejected',
      'Rejected',
      'These have no label yet, and the lowest scores come first. Label the sound ones.',
      rising(unlabelled.filter((each) => !runLimit && now(each) === 'reject')),
    ),
    ofRun(
      'rejects',
      'Rejects',
      'The lowest scores come first. Label those that are sound, and teach.',
      rising(inRun('reject'), 'before'),
    ),
    ofRun(
      'near-misses',
      'Near misses',
      'These passed, and the highest scores come first. Label those that are faulty, and teach.',
      rising(
        inRun('pass').filter(({ before }) => (before?.score ?? 0) >= nearShare * (runLimit ?? 1)),
        'before',
      ).reverse(),
    ),
    ...groups.groups.map((ids, place) =>
      alike(`group-${place + 1}`, `Group ${place + 1}`, 'These look alike. The most usual come first.', ids),
    ),
    alike('odd', 'Odd ones', 'These are unlike any group. The oddest come first.', groups.odd),
    alike(
      'ungrouped',
      'Not in a group',
      'These were read after the groups were made, or are only among the examples.',
      unlabelled.filter(({ id }) => !grouped.has(id)).map(({ id }) => id),
    ),
    ...exampleKinds.map((kind) =>
      sheet('Examples')(
        kind,
        kind === 'other' ? 'Only marked' : kind.replace(/^./, (letter) => letter.toUpperCase()),
        'The highest scores come first, once there is a model.',
        rising(all.filter((each) => each.kind === kind)).reverse(),
      ),
    ),
  ].filter(({ ids }) => ids.length > 0);
}
