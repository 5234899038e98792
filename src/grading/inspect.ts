// Judges and classifies a frame while it is segmented, so that its regions show the objects, defects and classes.
import type { KeysOf } from '../segmentation/index.ts';
import { trimmed } from '../segmentation/regions.ts';
import { stopwatch } from '../segmentation/stopwatch.ts';
import type { Segmentation } from '../segmentation/types.ts';
import { classify } from './classes/classify.ts';
import { GradingError } from './errors.ts';
import { differenceOf, kindOf, type PreparedImage } from './frame-kind.ts';
import { gradeObject } from './grades/grade.ts';
import { type Grade, unknownClass } from './grades/measures.ts';
import type { Learnt } from './learnt.ts';
import { measureObjects } from './objects/measure.ts';
import { defectBit, paintPixels } from './scene/paint.ts';
import type { SceneOptions } from './scene/read.ts';
import type { ClassShares, InspectedObject, InspectedRegion, Inspection, Judgement } from './types.ts';
import { type Finding, type JudgedScene, judgeScene, unknownScore } from './verdict/judge.ts';

export interface Rules extends SceneOptions {
  scoreLimit: number;
  grades?: Grade[];
  /** Of the image as it is segmented. */
  mmPerPixel?: number;
}

/** A pixel's key is the verdict's, with its class in the top byte. */
const classShift = 24;

const shownDigits = 4;

function addClasses(keys: Uint32Array, classes: Uint8Array): void {
  for (let pixel = 0; pixel < keys.length; pixel++) (keys[pixel] as number) |= (classes[pixel] as number) << classShift;
}

/** Labels are numbered in order of first appearance, so one walk meets a pixel of each in turn. */
function markRegions(
  { labels, regions }: Segmentation,
  keys: Uint32Array,
  hasVerdict: boolean,
  classNames?: string[],
): InspectedRegion[] {
  let pixel = 0;
  return regions.map((region) => {
    pixel = labels.indexOf(region.label, pixel);
    const key = keys[pixel] as number;
    return {
      ...region,
      ...(hasVerdict && { object: key & (defectBit - 1), defect: (key & defectBit) !== 0 }),
      ...(classNames && { class: classNames[(key >>> classShift) - 1] ?? unknownClass }),
    };
  });
}

function sharesIn(regions: InspectedRegion[], classNames: string[]): ClassShares {
  const areas = new Map([...classNames, unknownClass].map((name) => [name, 0]));
  let total = 0;
  for (const { class: name = unknownClass, area } of regions) {
    areas.set(name, (areas.get(name) as number) + area);
    total += area;
  }
  return Object.fromEntries([...areas].map(([name, area]) => [name, trimmed(area / (total || 1), shownDigits)]));
}

const scoreOf = ({ score }: Finding) => trimmed(score, shownDigits);

/** `verdicts` are the objects'. */
function verdictOn(verdicts: InspectedObject['verdict'][], { findings, camera }: JudgedScene): Judgement {
  const isUnfit = camera?.fit === false;
  const worst = (['reject', 'pass', 'partial'] as const).find((verdict) => verdicts.includes(verdict));
  return {
    verdict: isUnfit ? 'reject' : (worst ?? 'empty'),
    score: findings.reduce((highest, finding) => Math.max(highest, scoreOf(finding)), isUnfit ? unknownScore : 0),
    ...(camera && { camera }),
  };
}

/** Without grades, which bound sizes too, the scores alone decide. */
const verdictsByScore = ({ findings }: JudgedScene, { scoreLimit }: Rules) =>
  findings.map((finding) => (scoreOf(finding) > scoreLimit ? 'reject' : finding.isPiece ? 'partial' : 'pass'));

function judgementOf(
  frame: Inspection,
  findings: Finding[],
  judged: JudgedScene,
  rules: Rules,
  classNames?: string[],
): Judgement {
  const regionsOf = findings.map((): InspectedRegion[] => []);
  for (const region of frame.regions) if (region.object) regionsOf[region.object - 1]?.push(region);
  const objects = measureObjects(frame, rules.mmPerPixel).map((measures, index) => {
    const { score, cause, isPiece } = findings[index] as Finding;
    const classShares = classNames && sharesIn(regionsOf[index] as InspectedRegion[], classNames);
    const object = { ...measures, ...(classShares && { classShares }), score: trimmed(score, shownDigits) };
    const isOver = object.score > rules.scoreLimit;
    if (isPiece && !isOver)
      return { ...object, verdict: 'partial' as const, reason: "The frame's edge hides most of it." };
    const graded = { ...object, ...gradeObject(object, rules.grades, rules.scoreLimit, cause) };
    return isOver ? { ...graded, cause, reason: [graded.reason, judged.doubt].filter(Boolean).join(' ') } : graded;
  });
  return {
    ...verdictOn(rules.grades ? objects.map(({ verdict }) => verdict) : verdictsByScore(judged, rules), judged),
    objects,
    ...(classNames && { classShares: sharesIn(regionsOf.flat(), classNames) }),
  };
}

function requireKind(image: PreparedImage, frames: Learnt['frames']): void {
  const [found, taught] = differenceOf(kindOf(image), frames) ?? [];
  if (!found) return;
  const advice = 'Give the frames the bands and references of the examples, or teach a model on frames like this one.';
  throw new GradingError('mismatch', `The frame has ${found}, but the model's examples had ${taught}. ${advice}`);
}

/** The frame's verdict, score and camera alone, which need no segmenting. */
export function judgeWith(image: PreparedImage, { frames, verdict }: Learnt, rules: Rules): Judgement {
  if (!verdict) throw new GradingError('invalid', 'A verdict needs a model that was taught on sound examples.');
  requireKind(image, frames);
  const judged = judgeScene(image, verdict, rules, false);
  return verdictOn(verdictsByScore(judged, rules), judged);
}

/**
 * `segment` segments the image with the model's settings, and splits its regions by the keys that it is given.
 * `onVerdict` hears the frame's verdict, score and camera before that, unless there are grades.
 */
export async function inspectWith(
  image: PreparedImage,
  { frames, verdict, classes }: Learnt,
  rules: Rules,
  segment: (keysOf: KeysOf) => Promise<Segmentation>,
  onVerdict?: (judgement: Judgement) => void,
): Promise<Inspection> {
  requireKind(image, frames);
  let keys: Uint32Array = new Uint32Array();
  const findings: Finding[] = [];
  const lap = stopwatch();
  const judged = verdict && judgeScene(image, verdict, rules);
  if (judged && !rules.grades) onVerdict?.(verdictOn(verdictsByScore(judged, rules), judged));
  let judgingMs = lap();
  const segmentation = await segment((parts) => {
    lap();
    const painted = judged && paintPixels(judged.objects, judged.defects, parts);
    for (const finding of judged?.findings ?? []) {
      const number = painted?.numbers[finding.number];
      if (number) findings[number - 1] = finding;
    }
    keys = painted?.keys ?? new Uint32Array(parts.labels.length);
    if (classes) addClasses(keys, classify(image, parts, classes));
    judgingMs += lap();
    return keys;
  });

  lap();
  const classNames = classes?.classes;
  const frame = { ...segmentation, regions: markRegions(segmentation, keys, Boolean(verdict), classNames) };
  const judgement = judged
    ? judgementOf(frame, findings, judged, rules, classNames)
    : { classShares: sharesIn(frame.regions, classNames ?? []) };
  return { ...frame, ...judgement, timingsMs: { ...frame.timingsMs, judge: judgingMs + lap() } };
}
