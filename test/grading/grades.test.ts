import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gradeObject } from '../../src/grading/grades/grade.ts';
import { parseGrades } from '../../src/grading/grades/parse.ts';

const context = { hasScale: true, classes: ['fat', 'meat'] };
const citrus = parseGrades(JSON.parse(readFileSync('examples/citrus-grades.json', 'utf8')), context);
const fruit = { widthMm: 60, score: 0.4, defectAreaMm2: 0, defectShare: 0, touchesEdge: false };

test.each([
  [{}, 'extra', 'Meets extra.'],
  [{ widthMm: 58 }, 'extra', 'Meets extra.'],
  [{ widthMm: 55.23 }, 'class-1', 'Meets class-1. It is 55.2 mm wide; extra needs 58 mm.'],
  [{ widthMm: 57.9996 }, 'class-1', 'Meets class-1. It is 57.9996 mm wide; extra needs 58 mm.'],
  [{ defectAreaMm2: 31.42 }, 'class-1', 'Meets class-1. Its defects cover 31.4 mm²; extra allows 20 mm².'],
  [
    { score: 1.2 },
    'class-2',
    'Meets class-2, which allows a score of 1.5. A dark spot: its score is 1.2; class-1 allows 1.',
  ],
  [
    { touchesEdge: true },
    'juice',
    "Meets juice. The frame's edge hides its full size; class-2 needs a width of 45 mm.",
  ],
  [{ defectShare: 0.261, defectAreaMm2: 700 }, 'reject', '26% of its surface is unlike sound goods; juice allows 10%.'],
  [
    { defectShare: 0.1004, defectAreaMm2: 700 },
    'reject',
    '10.04% of its surface is unlike sound goods; juice allows 10%.',
  ],
])('a fruit with %j is %s', (change, grade, reason) => {
  const verdict = grade === 'reject' ? 'reject' : 'pass';
  expect(gradeObject({ ...fruit, ...change }, citrus, 1, 'a dark spot')).toEqual({ verdict, grade, reason });
});

test('without grades the score decides, and one that is no number rejects', () => {
  const judge = (score) => gradeObject({ ...fruit, score }, undefined, 1.5, 'a dark spot');
  expect(judge(1.5)).toEqual({ verdict: 'pass', reason: 'Its score is within the limit of 1.5.' });
  expect(judge(2)).toEqual({ verdict: 'reject', reason: 'A dark spot: its score is 2; the limit is 1.5.' });
  expect([Number.NaN, Infinity].map((score) => judge(score).verdict)).toEqual(['reject', 'reject']);
});

test('null lifts the score limit, and class shares are bounded in either spelling', () => {
  const grades = parseGrades(
    [{ grade: 1, min: { classShares: { meat: 0.7 } }, max: { score: null, 'classShares.fat': 0.2 } }],
    context,
  );
  expect(parseGrades(grades, context)).toEqual(grades);
  const gradeOf = (classShares) => gradeObject({ ...fruit, score: 9, classShares }, grades, 1).grade;
  expect([{ meat: 0.9 }, { meat: 0.7, fat: 0.3 }, { meat: 0.6 }].map(gradeOf)).toEqual(['1', 'reject', 'reject']);
});

test.each([
  [{}, /must be a list/],
  [[], /a list of 0/],
  [['extra'], /must be an object/],
  [[{ min: {} }], /"grade" is nothing/],
  [[{ grade: 'Reject' }], /meets no other/],
  [[{ grade: 'a', minimum: {} }], /"minimum" is no key/],
  [[{ grade: 'a', min: { score: 2 } }], /above max.score \(1\)/],
  [[{ grade: 'a', min: 3 }], /"min" is 3/],
  [[{ grade: 'a', min: { diameter: 3 } }], /min.diameter is no measure. Use area/],
  [[{ grade: 'a', min: { width: '3' } }], /min.width is "3", but must be a number/],
  [[{ grade: 'a', max: { defectShare: 10 } }], /share from 0 to 1/],
  [[{ grade: 'a', max: { 'classShares.bone': 0.1 } }], /It has fat, meat, unknown/],
  [[{ grade: 'a', min: { width: 9 }, max: { width: 8 } }], /min.width \(9\) is above max.width \(8\)/],
  [[{ grade: 'a', min: { width: 9 }, max: { length: 8 } }], /nothing can reach it/],
  [[{ grade: 'a', min: { classShares: { fat: 0.6, meat: 0.6 } } }], /add up to more than 1/],
  [
    [
      { grade: 'a', min: { width: 8 } },
      { grade: 'b', min: { width: 9 } },
    ],
    /Grade 2 \("b"\): nothing can reach it.*"a" first/,
  ],
  [[{ grade: 'a', max: { score: null } }, { grade: 'b' }], /nothing can reach it/],
  [[{ grade: 'a', min: { width: 9 } }, { grade: 'a' }], /the same name/],
])('%j is refused', (value, message) => {
  expect(() => parseGrades(value, context)).toThrow(message);
});

test('all problems are named together', () => {
  const value = [
    { grade: 'a', min: { widthMm: 50 } },
    { grade: 'b', max: { 'classShares.fat': 0.2 } },
  ];
  expect(() => parseGrades(value, { hasScale: false, classes: [] })).toThrow(/--mm-per-pixel\.\n.*needs classes/);
});

test('a looser score is reachable only above the score limit', () => {
  const value = [{ grade: 'a' }, { grade: 'b', max: { score: 2 } }];
  expect(parseGrades(value, { ...context, scoreLimit: 1 })).toHaveLength(2);
  expect(() => parseGrades(value, { ...context, scoreLimit: 2 })).toThrow(/nothing can reach it/);
});

test('no reason shows the name of a measure', () => {
  const names = 'area length width areaMm2 lengthMm widthMm defectCount defectArea defectShare defectAreaMm2';
  for (const measure of [...names.split(' '), 'classShares.fat']) {
    const grades = parseGrades([{ grade: 'fine', max: { [measure]: 0.07 } }], context);
    for (const touchesEdge of [false, true]) {
      const object = { score: 0, [measure]: 1, classShares: { fat: 1 }, touchesEdge };
      const { reason } = gradeObject(object, grades, 1);
      expect(reason).toMatch(/; fine allows (an? \w+ of )?(0\.07|7%)/);
      expect(reason).not.toMatch(/[a-z][A-Z]|undefined/);
    }
  }
});

test.each(['Rejected', 'REJECTS', 'class 4 (waste)', 'NG', 'not OK', 'Fail', 'Ausschuss'])(
  'a grade named %s is refused, since its objects would pass',
  (grade) => {
    const value = [{ grade: 'extra' }, { grade, max: { score: null } }];
    expect(() => parseGrades(value, context)).toThrow(/Grade 2 .*whatever meets a grade passes/);
  },
);

test.each(['non-defective', 'long', 'Baden', 'juice'])('a grade may be named %s', (grade) => {
  expect(parseGrades([{ grade }], context)).toHaveLength(1);
});
