// Reads a list of grades, and refuses a wrong one with all its problems named.
import { GradingError } from '../errors.ts';
import { type Bounds, type Grade, type MeasureContext, highestOf, rejectGrade, whyUnknown } from './measures.ts';

type Context = MeasureContext & { scoreLimit?: number };

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function shown(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (isRecord(value)) return 'an object';
  return typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? 'nothing').slice(0, 60);
}

/** `{ "classShares": { "fat": 0.2 } }` is another way to write `{ "classShares.fat": 0.2 }`. */
function entriesOf(bounds: Record<string, unknown>): [string, unknown][] {
  return Object.entries(bounds).flatMap(([measure, bound]): [string, unknown][] =>
    measure === 'classShares' && isRecord(bound)
      ? Object.entries(bound).map(([name, share]) => [`classShares.${name}`, share])
      : [[measure, bound]],
  );
}

function readBounds(side: 'min' | 'max', value: unknown, context: MeasureContext, problems: string[]): Bounds {
  const bounds: Bounds = {};
  if (value === undefined) return bounds;
  if (!isRecord(value)) {
    problems.push(`"${side}" is ${shown(value)}, but must be an object such as { "width": 120 }.`);
    return bounds;
  }
  for (const [measure, bound] of entriesOf(value)) {
    const unknown = whyUnknown(measure, context);
    const highest = highestOf(measure);
    if (unknown) problems.push(`${side}.${measure} ${unknown}`);
    else if (bound === null || (typeof bound === 'number' && bound >= 0 && bound <= highest)) bounds[measure] = bound;
    else {
      const expected = highest === 1 ? 'a share from 0 to 1, such as 0.1 for 10%' : 'a number from 0';
      problems.push(
        `${side}.${measure} is ${shown(bound)}, but must be ${expected}${typeof bound === 'string' ? ', without quotes' : ''}.`,
      );
    }
  }
  return bounds;
}

/** Each pair's first measure is never above its second. */
const ordered = [
  ['width', 'length'],
  ['widthMm', 'lengthMm'],
  ['defectArea', 'area'],
  ['defectAreaMm2', 'areaMm2'],
] as const;

function contradictionsIn({ min = {}, max: given }: Grade, scoreLimit: number): string[] {
  const max: Bounds = { score: scoreLimit, ...given };
  const pairs = [...Object.keys(min).map((measure) => [measure, measure] as const), ...ordered];
  const problems = pairs
    .filter(([low, high]) => (min[low] ?? 0) > (max[high] ?? Infinity))
    .map(([low, high]) => `nothing can reach it, as min.${low} (${min[low]}) is above max.${high} (${max[high]}).`);
  const shares = Object.entries(min).filter(([measure]) => measure.startsWith('classShares.'));
  if (shares.reduce((sum, [, share]) => sum + (share ?? 0), 0) > 1 + 1e-9) {
    problems.push('nothing can reach it, as its least class shares add up to more than 1.');
  }
  return problems;
}

const rejectionWord =
  /^(reje[ct]\p{L}*|fail(s|ed|ure)?|refused?|discard(s|ed)?|scrap(ped)?|waste|trash|culls?|bad|faulty|defective|ng|nok|nio|ausschuss|afkeur|rebuts?|rechaz\p{L}+|descarte|scarto)$/u;

/** `Rejected`, `class 4 (waste)` and `not OK` do, and `non-defective` does not. */
function meansRejection(name: string): boolean {
  const words = name.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.some((word, at) =>
    /^(no|non|not|zero)$/.test(words[at - 1] ?? '') ? /^(ok|good|pass)$/.test(word) : rejectionWord.test(word),
  );
}

function readGrade(value: unknown, context: Required<Context>, problems: string[]): Grade {
  if (!isRecord(value)) {
    problems.push(
      `it is ${shown(value)}, but must be an object such as { "grade": "extra", "min": { "width": 120 } }.`,
    );
    return { grade: '' };
  }
  const { grade, min, max, ...others } = value;
  for (const key of Object.keys(others))
    problems.push(`${shown(key)} is no key of a grade. Use "grade", "min" and "max".`);
  const name = typeof grade === 'string' || typeof grade === 'number' ? String(grade).trim() : '';
  if (!/^\P{Cc}{1,100}$/u.test(name)) {
    problems.push(`"grade" is ${shown(grade)}, but must be a name of 1 to 100 characters on one line.`);
  } else if (meansRejection(name)) {
    problems.push(
      `its name says that it is rejected, but whatever meets a grade passes. Remove it: what meets no other gets the grade "${rejectGrade}". If these objects should pass, give it another name.`,
    );
  }
  const read = {
    grade: name,
    min: readBounds('min', min, context, problems),
    max: readBounds('max', max, context, problems),
  };
  problems.push(...contradictionsIn(read, context.scoreLimit));
  return read;
}

/** Whether everything that meets `later` meets `earlier` too. */
function covers(earlier: Grade, later: Grade, scoreLimit: number): boolean {
  const limitOf = ({ max = {} }: Grade) => (max.score === undefined ? scoreLimit : (max.score ?? Infinity));
  return (
    limitOf(earlier) >= limitOf(later) &&
    Object.entries(earlier.min ?? {}).every(([measure, bound]) => (bound ?? 0) <= (later.min?.[measure] ?? 0)) &&
    Object.entries(earlier.max ?? {}).every(
      ([measure, bound]) => measure === 'score' || (bound ?? Infinity) >= (later.max?.[measure] ?? highestOf(measure)),
    )
  );
}

const mostGrades = 100;

/** Checks the parsed JSON of a grades file. Its result is plain JSON, and is read again unchanged. */
export function parseGrades(value: unknown, given: Context): Grade[] {
  const context = { ...given, scoreLimit: given.scoreLimit ?? 1 };
  if (!Array.isArray(value) || value.length === 0 || value.length > mostGrades) {
    throw new GradingError(
      'invalid',
      `The grades are ${shown(value)}, but must be a list of 1 to ${mostGrades}, best first, such as [{ "grade": "extra", "min": { "width": 120 } }].`,
    );
  }
  const problems: string[] = [];
  const grades: Grade[] = [];
  // A grade with a wrong bound is not what was meant, so it is compared with no other.
  const sound: Grade[] = [];
  for (const [index, entry] of value.entries()) {
    const own: string[] = [];
    const grade = readGrade(entry, context, own);
    const covering = own.length === 0 && sound.find((earlier) => covers(earlier, grade, context.scoreLimit));
    if (own.length === 0) sound.push(grade);
    if (covering)
      own.push(
        `nothing can reach it, as whatever meets it gets ${shown(covering.grade)} first. List the stricter grade first.`,
      );
    if (grade.grade && grades.some((earlier) => earlier.grade === grade.grade)) {
      own.push('an earlier grade has the same name. Give each its own.');
    }
    grades.push(grade);
    problems.push(
      ...own.map((problem) => `Grade ${index + 1}${grade.grade && ` (${shown(grade.grade)})`}: ${problem}`),
    );
  }
  if (problems.length > 0) throw new GradingError('invalid', problems.join('\n'));
  return grades;
}
