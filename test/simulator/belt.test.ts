import { expect, test } from 'vitest';
import { Belt } from '../../src/simulator/belt.ts';
import { noteItems } from '../../src/simulator/belt-frames.ts';
import { truthValues } from '../../src/simulator/surface.ts';
import { segline } from '../support/cli.ts';

const look = { width: 120, height: 80, diameter: 30, fruit: 4, noise: 0 };

const columnsOf = ({ image: { width, data } }, from: number, to: number) =>
  data.filter((_, at) => Math.floor(at / 3) % width >= from && Math.floor(at / 3) % width < to).join();

test('each frame shows the last one moved by the speed, and strips are pieces of one picture', () => {
  const belt = new Belt({ ...look, speed: 25 });
  expect(belt.frameAt(9).objects.some(Boolean)).toBe(true);
  expect(columnsOf(belt.frameAt(10), 25, 120)).toEqual(columnsOf(belt.frameAt(9), 0, 95));
  const [narrow, wide] = [16, 48].map((width) => new Belt({ ...look, width, strips: 'right' }));
  expect(narrow.frameAt(6).image.data.join()).toEqual(columnsOf(wide.frameAt(3), 16, 32));
});

test('the belt carries as many fruit as are asked for, and a rolling one shows its fault in only some views', () => {
  const belt = new Belt({ ...look, speed: 12, roll: true, items: 5, defects: ['rot'] });
  const [items, showsFault] = [new Map(), new Set()];
  for (let index = 1; index <= belt.lastIndex; index++) {
    const frame = belt.frameAt(index);
    noteItems(items, frame, index);
    const number = frame.fruit.findIndex(({ item }) => item === 1) + 1;
    const pixels = frame.truth.filter((_, pixel) => number > 0 && frame.objects[pixel] === number);
    if (pixels.length > 500) showsFault.add(pixels.includes(truthValues.defect));
  }
  expect([...items.values()].map(({ lastFrame }) => lastFrame < belt.lastIndex)).toEqual(Array(5).fill(true));
  expect(showsFault.size).toBe(2);
});

test('flags that contradict each other are refused together', async () => {
  const { status, stderr } = await segline(['simulate', 'nowhere', '--roll', '--items', '3']);
  expect(status).toBe(2);
  expect(stderr).toMatch(/--roll needs --speed[^]*--items needs/);
});
