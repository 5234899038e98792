import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readImage } from '../../src/library/read.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { folderWith } from '../support/archive.ts';
import { segline } from '../support/cli.ts';

const size = { width: 160, height: 140 };

/** The numbers of the fruit that have another fruit's pixel beside one of theirs. */
function touchingIn(objects) {
  const touching = new Set();
  objects.forEach((number, pixel) => {
    for (const other of [objects[pixel + 1], objects[pixel + size.width]]) {
      if (number && other && other !== number) touching.add(number).add(other);
    }
  });
  return touching;
}

test.each([
  ['apart', 0],
  ['row', 4],
  ['cluster', 4],
])('of four fruit laid out as %s, %i touch another', (layout, touching) => {
  for (const seed of [1, 2, 3]) {
    expect(touchingIn(simulateFrame({ ...size, seed, fruit: 4, layout, elongation: 1.3 }).objects).size).toBe(touching);
  }
});

test('the edge cuts a fruit only where that is asked for', () => {
  for (const seed of [1, 2, 3, 4]) {
    const [whole, cut] = [false, true].map((cut) => simulateFrame({ ...size, seed, cut }).measure()[0]);
    expect([whole.touchesEdge, cut.touchesEdge]).toEqual([false, true]);
    expect(cut.area).toBeLessThan(whole.area);
    expect(cut.length).toBeCloseTo(whole.length);
  }
});

test('a long fruit has the calipers of an ellipse of its area, and a stalk lengthens it without being a defect', () => {
  const options = { ...size, elongation: 1.5, defects: [] };
  const [plain] = simulateFrame(options).measure();
  expect(plain.length / plain.width).toBeGreaterThan(1.45);
  expect((Math.PI * plain.length * plain.width) / 4 / plain.area).toBeCloseTo(1, 1);
  const [stalked] = simulateFrame({ ...options, stalks: true }).measure();
  expect(stalked.length).toBeGreaterThan(plain.length + 2);
  expect(stalked.defectArea).toBe(0);
});

test('russet is large, and only as many fruit as are faulty have it', () => {
  const [first, second] = simulateFrame({ ...size, fruit: 2, faulty: 1, defects: ['russet'] }).measure();
  expect(first.defectArea / first.area).toBeGreaterThan(0.08);
  expect(second.defectArea).toBe(0);
});

test('simulate --examples writes each kind, marks the faulty, and replaces nothing', async () => {
  const cwd = folderWith({});
  const simulate = () => segline('simulate . --examples --count 2 --width 80 --height 80'.split(' '), { cwd });
  await simulate();
  await simulate();
  const numbersIn = (folder) => readdirSync(join(cwd, folder)).map((name) => Number(/\d+/.exec(name)));
  expect(['sound', 'faulty', 'empty', 'marks/defect'].map(numbersIn)).toEqual([
    [1, 2, 5, 6],
    [3, 7],
    [4, 8],
    [3, 7],
  ]);
  expect((await readImage(join(cwd, 'marks/defect/frame-000003.png'))).data).toContain(255);
});
