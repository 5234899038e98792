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
  [{ widthMm: 55.23 }, 'class-1', 'Meets class-1. Misses extra: widthMm 55.2 is 2.8 under 58.'],
  [{ widthMm: 57.9996 }, 'class-1', 'Meets class-1. Misses extra: widthMm 57.9996 is 0.0004 under 58.'],
  [{ score: 1.2 }, 'class-2', 'Meets class-2. Misses class-1: score 1.2 is 0.2 over 1 (a dark spot).'],
  [{ touchesEdge: true }, 'juice', "Meets juice. Misses class-2: widthMm was not seen. The frame's edge cuts it."],
  [
    { defectShare: 0.25, defectAreaMm2: 700 },
    'reject',
    'Meets no grade. Misses juice: defectShare 0.25 is 0.15 over 0.1.',
  ],
])('a fruit with %j is %s', (change, grade, reason) => {
  const verdict = grade === 'reject' ? 'reject' : 'pass';
  expect(gradeObject({ ...fruit, ...change }, citrus, 1, 'a dark spot')).toEqual({ verdict, grade, reason });
});

test('without grades the score decides, and one that is no number rejects', () => {
  const judge = (score) => gradeObject({ ...fruit, score }, undefined, 1.5, 'a dark spot');
  expect(judge(1.5)).toEqual({ verdict: 'pass', reason: 'Its score is within the limit of 1.5.' });
  expect(judge(2)).toEqual({ verdict: 'reject', reason: 'Its score 2 is 0.5 over 1.5 (a dark spot).' });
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
