// Made-up objects of a moving belt, with the true item behind each. No pixels are drawn, so a test can afford thousands.
import { between, gaussian, seeded } from '../../src/simulator/random.ts';
import { judgeItem } from '../../src/tracking/item.ts';
import { countSteps } from '../../src/tracking/numbering.ts';
import { Tracker } from '../../src/tracking/tracker.ts';
import type { Sighting } from '../../src/tracking/types.ts';

export interface BeltPlan {
  seed?: number;
  count?: number;
  lanes?: number;
  /** In how many frames an item shows. */
  views?: number;
  /** From one item to the next of its lane, in sizes of an item. */
  pitch?: number;
  /** As shares: how unevenly the items lie, how much their sizes differ, and how much one's size varies between views. */
  jitter?: number;
  variety?: number;
  wobble?: number;
  /** The camera's shaking, in sizes of an item. */
  shake?: number;
  /** Chances in each view: of being missed, of joining a neighbour that it touches, and of breaking in two. */
  miss?: number;
  join?: number;
  split?: number;
  /** The chance in each frame of an object that is no item. */
  ghost?: number;
  direction?: 'right' | 'left' | 'down' | 'up';
  /** The belt's speed at a frame, as a share of its usual one. */
  speedAt?: (frame: number) => number;
  /** `failed` frames come without a picture. `missing` ones do not come, and `unnoticed` ones leave no gap in the numbers. */
  fateOf?: (frame: number) => 'failed' | 'missing' | 'unnoticed' | undefined;
  /** With names, those tell how far apart the frames are. */
  nameOf?: (frame: number) => string;
  scoreOf?: (item: number, view: number, isCut: boolean) => number;
  /** The view's length, in sizes of an item. */
  length?: number;
}

const size = 60;

export function* framesOf(plan: BeltPlan): Generator<Sighting & { truth: number[][] }> {
  const { seed = 1, count = 40, lanes = 2, views = 8, pitch = 1.8, jitter = 1, variety = 0.08, wobble = 0.01 } = plan;
  const { shake = 0, miss = 0, join = 0, split = 0, ghost = 0, direction = 'right', scoreOf = () => 0.2 } = plan;
  const random = seeded(seed);
  const [length, breadth] = [(plan.length ?? 5) * size, Math.round((lanes * 1.5 + 0.8) * size)];
  const items = Array.from({ length: count }, (_, item) => ({
    item,
    along: -size * (1 + pitch * Math.floor(item / lanes) + jitter * Math.max(0, pitch - 1.1) * random()),
    across: size * (1.15 + 1.5 * (item % lanes) + jitter * between(random, -0.15, 0.15)),
    long: size * (1 + variety * between(random, -1, 1)),
    wide: size * (1 + variety * between(random, -1, 1)),
    views: 0,
  }));
  const end = length + 2 * size - Math.min(...items.map(({ along }) => along));
  const isAcross = direction === 'down' || direction === 'up';

  function objectOf({ from, to, top, bottom, fill, score }, number: number) {
    const [start, stop] = [Math.max(0, Math.round(from)), Math.min(length, Math.round(to))];
    const along = direction === 'left' || direction === 'up' ? length - stop : start;
    const [long, across, wide] = [stop - start, Math.round(top), Math.round(bottom) - Math.round(top)];
    const box = isAcross
      ? { x: across, y: along, width: wide, height: long }
      : { x: along, y: across, width: long, height: wide };
    const [area, touchesEdge] = [Math.round(fill * long * wide), start === 0 || stop === length];
    const verdict = score > 1 ? 'reject' : touchesEdge && area < 0.39 * size ** 2 ? 'partial' : 'pass';
    const centroid = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const sizes = { length: Math.max(long, wide), width: Math.min(long, wide) };
    return {
      number,
      box,
      area,
      centroid,
      ...sizes,
      touchesEdge,
      score,
      verdict,
      defectCount: 0,
      defectArea: 0,
      defectShare: 0,
    };
  }

  const speed = (length + size) / views;
  for (let [frame, way, steps] = [0, 0, 1]; way < end; way += speed * (plan.speedAt?.(frame) ?? 1), frame++) {
    const fate = plan.fateOf?.(frame);
    if (fate === 'missing') steps++;
    if (fate === 'missing' || fate === 'unnoticed') continue;
    const [dx, dy] = [0, 0].map(() => shake * size * between(random, -1, 1));
    const shapes = [];
    for (const one of items) {
      if (Math.abs(one.along + way - length / 2) > length / 2 + size) continue;
      const [long, wide] = [one.long, one.wide].map((side) => (side * (1 + wobble * gaussian(random))) / 2);
      const [x, y] = [one.along + way + dx, one.across + dy];
      if (x + long < 6 || x - long > length - 6 || random() < miss) continue;
      const shape = { from: x - long, to: x + long, top: y - wide, bottom: y + wide, fill: 0.785, truth: [one.item] };
      Object.assign(shape, { score: scoreOf(one.item, one.views++, x - long <= 0.5 || x + long >= length - 0.5) });
      const ahead = shapes.find(({ truth }) => truth.at(-1) === one.item - lanes);
      if (ahead && ahead.from - shape.to < 0.2 * size && random() < join) {
        const [top, bottom] = [Math.min(ahead.top, shape.top), Math.max(ahead.bottom, shape.bottom)];
        Object.assign(ahead, {
          from: shape.from,
          top,
          bottom,
          fill: 0.68,
          score: 5,
          truth: [...ahead.truth, one.item],
        });
      } else if (random() < split) {
        const cut = y + wide * between(random, -0.5, 0.5);
        shapes.push(
          { ...shape, bottom: cut, score: 5, truth: [one.item, -1] },
          { ...shape, top: cut, score: 5, truth: [one.item, -1] },
        );
      } else shapes.push(shape);
    }
    if (random() < ghost) {
      const [x, y, side] = [between(random, 0, length - 30), between(random, 1, breadth - 31), between(random, 10, 30)];
      shapes.push({ from: x, to: x + side, top: y, bottom: y + side, fill: 0.6, score: 5, truth: [] });
    }
    const objects = shapes.map((shape, at) => objectOf(shape, at + 1));
    const picture = { width: isAcross ? breadth : length, height: isAcross ? length : breadth, objects };
    const truth = fate ? [] : shapes.map((shape) => shape.truth.filter((item) => item >= 0));
    yield { id: `${frame}`, time: '', tags: {}, steps, picture: fate ? undefined : picture, truth } as never;
    steps = 1;
  }
}

export const rules = { scoreLimit: 1, falseRejects: 0.05 };

/** Follows a belt. `joined` counts the items that have views of two true ones, and `doubled` the true ones that gave two. */
export function follow(plan: BeltPlan) {
  const [tracker, truths, passages] = [new Tracker(), new Map<string, number[][]>(), []];
  const numbering = { rises: [] };
  for (const frame of framesOf(plan)) {
    truths.set(frame.id, frame.truth);
    const name = plan.nameOf?.(Number(frame.id));
    if (name) frame.steps = countSteps(numbering, { name, input: name, tags: {} });
    passages.push(...tracker.add(frame));
  }
  const items = [...passages, ...tracker.finish()].map((passage) => {
    const item = judgeItem(passage, () => rules);
    const behind = item.frames
      .map((frame, at) => truths.get(frame)[item.objectNumbers[at] - 1])
      .filter(({ length }) => length === 1);
    return { ...item, truth: [...new Set(behind.flat())] };
  });
  const claimed = items.flatMap(({ truth }) => truth);
  return {
    items,
    seen: new Set([...truths.values()].flat(2)).size,
    joined: items.filter(({ truth }) => truth.length > 1).length,
    doubled: claimed.length - new Set(claimed).size,
  };
}
