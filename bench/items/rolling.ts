// Simulated oranges that roll, some with defects on one side.
import { teach } from 'segline';
import { Belt } from '../../src/simulator/belt.ts';
import { noteItems } from '../../src/simulator/belt-frames.ts';
import { simulateExample } from '../../src/simulator/examples.ts';
import { printTable } from '../support/report.ts';
import { inspectAll, itemsIn, percent } from './follow.ts';

const count = Number(process.env.FRUIT ?? 1000);
const look = { width: 400, height: 320, diameter: 80, fruit: 12 };
const examples = (kind, length: number) =>
  Array.from({ length }, (_, index) => simulateExample(kind, { ...look, fruit: 6, index }).image);
const model = await teach({ sound: examples('sound', 20), empty: examples('empty', 8) });

const belt = new Belt({ ...look, speed: 60, roll: true, items: count, seed: 2 });
const [truth, owners] = [new Map(), []];
function* images() {
  for (let index = 1; index <= belt.lastIndex; index++) {
    const frame = belt.frameAt(index);
    noteItems(truth, frame, index);
    owners.push({ numbers: frame.objects, fruit: frame.fruit });
    yield frame.image;
  }
}
const frames = await inspectAll(images(), model);
const fruitOf = (frame: number, { centroid: { x, y } }) => {
  const { numbers, fruit } = owners[frame];
  return truth.get(fruit[numbers[Math.floor(y) * look.width + Math.floor(x)] - 1]?.item);
};
const items = (await itemsIn(frames, model)).map((item) => {
  const middle = item.frames.length >> 1;
  const frame = Number(item.frames[middle]);
  const object = frames[frame].objects[item.objectNumbers[middle] - 1];
  return { ...item, alone: object.verdict, fruit: fruitOf(frame, object) };
});

const rowOf = (name: string, isOfKind) => {
  const some = items.filter(({ fruit }) => fruit && isOfKind(fruit));
  const rejected = (field: string) => percent(some.filter((item) => item[field] === 'reject').length, some.length);
  return {
    Fruit: name,
    True: [...truth.values()].filter(isOfKind).length,
    Items: some.length,
    Rejected: rejected('verdict'),
    'By the middle view alone': rejected('alone'),
  };
};
printTable(`${count} rolling fruit gave ${items.length} items`, [
  rowOf('Sound', ({ faulty }) => !faulty),
  rowOf('A view shows a fault', ({ defectArea }) => defectArea > 0),
]);
