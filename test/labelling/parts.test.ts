import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { displayPicture } from '../../src/imaging/pictures/display.ts';
import { lookLength, lookOf } from '../../src/labelling/looks/describe.ts';
import { groupLooks } from '../../src/labelling/looks/group.ts';
import { RegionTree } from '../../src/labelling/marking/growth.ts';
import { maskOfRuns, runsOf } from '../../src/labelling/marking/runs.ts';
import { sheetsOf } from '../../src/labelling/sheets.ts';
import { buildHierarchy } from '../../src/segmentation/index.ts';
import { simulateExample } from '../../src/simulator/examples.ts';
import { truthValues } from '../../src/simulator/surface.ts';
import { mergesAbove } from '../../src/worker/pool/rebuild-frame.ts';

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

describe('look-alikes', () => {
  it.each([3, 1, 19])('keep the bare belt apart from the goods, with %i bands', (bands) => {
    const isEmpty = (index: number) => index % 3 === 0;
    const looks = upTo(48).map((index) =>
      lookOf(
        displayPicture(
          simulateExample(isEmpty(index) ? 'empty' : 'sound', { width: 64, height: 64, bands, index }).image,
        ),
      ),
    );
    const { groups, odd } = groupLooks(looks);
    for (const group of groups) expect(new Set(group.map(isEmpty)).size).toBe(1);
    expect(odd.length).toBeLessThan(16);
  });

  it('set a picture with one dark spot apart from its likes', () => {
    const looks = upTo(30).map((index) => {
      const picture = displayPicture(simulateExample('empty', { width: 64, height: 64, index }).image);
      for (const y of index === 7 ? upTo(4) : [])
        picture.rgb.fill(0, 3 * (64 * (20 + y) + 20), 3 * (64 * (20 + y) + 24));
      return lookOf(picture);
    });
    expect(groupLooks(looks).odd).toContain(7);
  });

  it('hold each picture once, also when many are the same', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(6), { maxLength: 60, size: 'max' }), (levels) => {
        const { groups, odd } = groupLooks(
          levels.map((level) => new Float32Array(lookLength).fill(level, 0, 9 * level)),
        );
        expect([...groups.flat(), ...odd].sort((a, b) => a - b)).toEqual(upTo(levels.length));
      }),
      { numRuns: 25 },
    );
  });
});

describe('a click', async () => {
  const { image, truth } = simulateExample('faulty', { width: 160, height: 160, defects: ['rot'] });
  const treeOf = async (valid?: Uint8Array) => {
    const hierarchy = await buildHierarchy({ ...image, valid });
    const base = await hierarchy.cut({ regions: 12_000 });
    return new RegionTree({ ...base, merges: mergesAbove(base, hierarchy) });
  };

  it('takes a plain defect whole, with no turn of the wheel', async () => {
    const tree = await treeOf();
    const inside = upTo(truth.length).filter((pixel) => truth[pixel] === truthValues.defect);
    const mean = (of: (pixel: number) => number) => inside.reduce((sum, pixel) => sum + of(pixel), 0) / inside.length;
    const { steps, natural } = tree.growthFrom(
      mean((at) => at % 160),
      mean((at) => at / 160),
      0.1,
    );
    const mask = steps[natural].mask();
    const both = inside.filter((pixel) => mask[pixel]).length;
    expect(both / (inside.length + steps[natural].area - both)).toBeGreaterThan(0.6);
  });

  it('grows from under the pointer to all valid pixels that it can reach', async () => {
    // An invalid column parts the picture in two.
    const tree = await treeOf(new Uint8Array(160 * 160).map((_, pixel) => Number(pixel % 160 !== 100)));
    fc.assert(
      fc.property(fc.nat(99), fc.nat(159), (x, y) => {
        const { steps, natural } = tree.growthFrom(x, y, 0.1);
        for (const step of steps) {
          const mask = step.mask();
          expect([mask[160 * y + x], mask.reduce((sum, marked) => sum + marked, 0)]).toEqual([1, step.area]);
        }
        expect(steps.map(({ area }) => area)).toEqual(
          [...new Set(steps.map(({ area }) => area))].sort((a, b) => a - b),
        );
        expect(steps.at(-1).area).toBe(100 * 160);
        expect(steps[natural]).toBeDefined();
      }),
      { numRuns: 15 },
    );
  });
});

it('a mask comes back from its runs', () => {
  fc.assert(
    fc.property(fc.uint8Array({ max: 1 }), (mask) => {
      expect(maskOfRuns(runsOf(mask), mask.length)).toEqual(mask);
    }),
  );
});

describe('the sheets', () => {
  const at = (score: number) => ({ score, verdict: score > 1 ? 'reject' : 'pass', objectCount: 1 });
  const pictures = new Map(
    Object.entries({
      falseReject: { kind: 'sound', before: at(1.3), judged: at(0.8), heldOut: 1.1 },
      newMiss: { kind: 'faulty', before: at(1.5), judged: at(0.9), heldOut: 0.7 },
      caught: { kind: 'faulty', before: at(4), judged: at(5), heldOut: 5 },
      oldExample: { kind: 'faulty', isInSource: false, before: at(3), judged: at(3) },
      nearMiss: { before: at(0.95), judged: at(1.05) },
      plain: { before: at(0.1), judged: at(0.1) },
      belt: { before: { verdict: 'empty', score: 0 }, judged: { verdict: 'empty', score: 0 } },
      fogged: { before: at(9), judged: { verdict: 'reject', score: 0, objectCount: 0 } },
    }).map(([id, picture]) => [id, { id, name: id, isInSource: true, marks: [], ...picture } as never]),
  );
  const listed = (limit: number) =>
    Object.fromEntries(
      sheetsOf({ pictures, groups: { groups: [], odd: [] }, limit, runLimit: 1 }).map(({ key, ids }) => [key, ids]),
    );

  it("list a run's rejects and near misses, and what a new model changes", () => {
    expect(listed(1)).toMatchObject({
      rejects: ['falseReject', 'newMiss', 'caught', 'fogged'],
      'near-misses': ['nearMiss'],
      mended: ['falseReject'],
      broken: ['newMiss'],
      stopped: ['nearMiss'],
      misfiled: ['falseReject', 'newMiss'],
      helpful: ['plain', 'nearMiss'],
    });
  });

  it('follow the limit, but never pass a picture that could not be judged', () => {
    expect(listed(0.85).broken).toBeUndefined();
    expect(listed(1.2)).toMatchObject({ misfiled: ['newMiss'] });
    expect([listed(1.2).stopped, listed(1.2).freed]).toEqual([undefined, undefined]);
  });
});
