// Learns a verdict from sound examples, and classes from marks.
import { fullScaleOf, segmentAndSplit } from '../segmentation/index.ts';
import type { Parts, Raster, SegmentOptions } from '../segmentation/types.ts';
import { teachClasses } from './classes/learn-classes.ts';
import { GradingError } from './errors.ts';
import { beltMark, defectMark, type Example, exampleKinds, fingerprintOf } from './examples.ts';
import { differenceOf, type FrameKind, kindOf } from './frame-kind.ts';
import type { Learnt } from './learnt.ts';
import type { SceneOptions } from './scene/read.ts';
import { spaced } from './statistics/summaries.ts';
import { learnVerdict, type TeachingHooks } from './verdict/teaching/learn-verdict.ts';

const namedAtMost = 5;

/** Looks at every example once. Those of the commonest kind of frame are taken to be right. */
async function survey(examples: Example[]) {
  const groups: { kind: FrameKind; names: string[] }[] = [];
  const fingerprints = new Set<string>();
  const marked: Example[] = [];
  for (const example of examples) {
    const { image, marks } = await example.load();
    const kind = kindOf(image);
    const group = groups.find((other) => !differenceOf(other.kind, kind));
    if (group) group.names.push(example.name);
    else groups.push({ kind, names: [example.name] });
    fingerprints.add(await fingerprintOf(image));
    if (Object.keys(marks).some((name) => name !== defectMark && name !== beltMark)) marked.push(example);
  }
  const [usual, odd] = groups.sort((a, b) => b.names.length - a.names.length);
  if (!usual) throw new GradingError('examples', 'There are no examples.');
  if (odd) {
    const [theirs, usuals] = differenceOf(odd.kind, usual.kind) as string[];
    const names = odd.names.slice(0, namedAtMost).join(', ') + (odd.names.length > namedAtMost ? ' and more' : '');
    const finding = `${usual.names[0]} has ${usuals}, as ${usual.names.length} of them do, but ${theirs} in ${names}`;
    throw new GradingError('examples', `The examples do not fit each other: ${finding}. Keep those of one camera.`);
  }
  return { frames: usual.kind, fingerprints: [...fingerprints].sort(), marked };
}

async function partsOf(image: Raster, options: SegmentOptions): Promise<Parts> {
  let kept: Parts | undefined;
  await segmentAndSplit(image, options, (parts) => {
    // Spreading reads the tree, which is gone once this returns.
    kept = { ...parts };
    return parts.labels;
  });
  return kept as Parts;
}

/** The highest that a dozen of the sound examples have. */
async function scaleOf(examples: Example[], options: SegmentOptions): Promise<number> {
  let fullScale = 0;
  for (const example of spaced(
    examples.filter(({ kind }) => kind === 'sound'),
    12,
  ))
    fullScale = Math.max(fullScale, fullScaleOf((await example.load()).image, options));
  return fullScale;
}

/** Also gives the scale that frames must be segmented at. The order of the examples does not matter. */
export async function learn(
  given: Example[],
  falseRejects: number,
  { minObjectArea, ...options }: SegmentOptions & SceneOptions,
  hooks?: TeachingHooks,
): Promise<{ learnt: Learnt; fullScale?: number }> {
  const examples = given.toSorted((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
  const counts = Object.fromEntries(
    exampleKinds.map((kind) => [kind, examples.filter((each) => each.kind === kind).length]),
  );
  const { frames, fingerprints, marked } = await survey(examples);
  if (!counts.sound && marked.length === 0) {
    throw new GradingError(
      'examples',
      'There is nothing to learn from. Give sound examples for a verdict, or marks for classes.',
    );
  }

  const verdict = counts.sound
    ? await learnVerdict(examples, { falseRejects, options: { ...options, minObjectArea }, hooks })
    : undefined;
  const fullScale = verdict ? await scaleOf(examples, options) : options.fullScale;
  const classes = await teachClasses(marked, (image) => partsOf(image, { ...options, fullScale }));
  const { soundObjects = 0, unlike = [], heldOut } = verdict ?? {};
  return {
    learnt: {
      frames,
      verdict: verdict?.model,
      classes,
      examples: { counts, soundObjects, falseRejects, unlike, heldOut, fingerprints },
    },
    fullScale,
  };
}
