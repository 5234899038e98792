// Finds what covers the belt: basins that look like goods, that look like nothing known, or that stand out by their outline.
import { alike, distanceOf, lookAt, samplePlaces } from '../camera/looks.ts';
import { Basins, mergeLevels } from '../objects/basins.ts';
import { inWorkspace } from '../planes/workspace.ts';
import type { Cells } from '../scene/cells.ts';
import { median } from '../statistics/summaries.ts';
import { type Evidence, evidenceOf, mostEvidence } from './evidence.ts';
import type { Belt } from './model.ts';
import { type StandOuts, standsOut } from './stand-out.ts';

export interface Cover extends Omit<Evidence, 'forGoods'> {
  /** One a block: 1 on goods and on foreign things. */
  mask: Uint8Array;
  /** One a block: its basin, at the last level at which a faint edge could join goods to the belt. */
  basins: Uint32Array;
  gradient: Float32Array;
  /** The most of all the basins that were left to the belt at any level. */
  standOuts: StandOuts;
  /** The mean gradient along the outline of the goods. */
  outline: number;
}

/** A frame of another size has other places. */
export const fixturesIn = (blocks: Cells, { fixtures = [] }: Belt) =>
  fixtures.filter(({ width, height }) => width === blocks.width && height === blocks.height);

/** Parts of the machine are belt where they were taught. */
function ruleOutFixtures(forGoods: Float32Array, blocks: Cells, belt: Belt): Set<number> {
  const ruledOut = new Set<number>();
  for (const { look, reach, places } of fixturesIn(blocks, belt)) {
    for (const at of places) if (distanceOf(lookAt(blocks, at), look) < reach) ruledOut.add(at);
  }
  for (const at of ruledOut) forGoods[at] = -mostEvidence;
  return ruledOut;
}

/** The limits of a model of 0.2.0 were set on objects whose outline each cell decided by itself, blends included. */
function withBlendedRim(mask: Uint8Array, forGoods: Float32Array, width: number): Uint8Array {
  return mask.map((own, at) => {
    const around =
      (mask[at - 1] ?? own) + (mask[at + 1] ?? own) + (mask[at - width] ?? own) + (mask[at + width] ?? own);
    return own + around === 0 || own + around === 5 ? own : Number((forGoods[at] as number) > 0);
  });
}

function outlineIn(graph: Basins, goods: Int32Array): number {
  let [gradients, lengths] = [0, 0];
  graph.eachBorder((a, b, gradient, length) => {
    if (goods[a] === goods[b]) return;
    gradients += gradient;
    lengths += length;
  });
  return gradients / (lengths || 1);
}

export function findCover(blocks: Cells, belt: Belt, leastArea: number): Cover {
  const { forGoods, ...surprises } = evidenceOf(blocks, belt);
  const still = ruleOutFixtures(forGoods, blocks, belt);
  const { faintEdge = alike / 2, standOuts: limits, look } = belt;

  return inWorkspace(blocks.valid.length, (workspace) => {
    const graph = new Basins(workspace, blocks, forGoods, 4 * faintEdge);
    const standOuts: StandOuts = { darker: [], brighter: [], smoother: [] };
    const gradient = graph.gradient();
    // Next to nothing would merge at a level far under the usual gradient.
    const usual = median(samplePlaces(blocks, undefined, 50).map((at) => gradient[at] as number));
    let basins: Uint32Array | undefined;
    for (const level of mergeLevels.filter((each) => each >= Math.min(usual, faintEdge) / 2)) {
      if (level > faintEdge) basins ??= graph.paint();
      graph.merge(level, faintEdge);
      if (!look || level < alike / 3) continue;
      graph.eachOfBelt(leastArea, (basin) => {
        const isStill = still.size > 0 && still.has(Math.round(basin.y) * blocks.width + Math.round(basin.x));
        if (!isStill && standsOut(basin, look, limits, standOuts)) graph.setEvidence(basin, mostEvidence);
      });
    }
    const goods = graph.goods();
    const voted = new Uint8Array(graph.paint(goods));
    const mask = look ? voted : withBlendedRim(voted, forGoods, blocks.width);
    return {
      mask,
      basins: basins ?? graph.paint(),
      gradient,
      ...surprises,
      standOuts,
      outline: outlineIn(graph, goods),
    };
  });
}
