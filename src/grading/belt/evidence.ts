// What each block's own look says: goods or belt.
import { type Plane, Planes } from '../planes/planes.ts';
import { inWorkspace, type Workspace } from '../planes/workspace.ts';
import type { Cells } from '../scene/cells.ts';
import { copyIn } from '../workspace.ts';
import type { Belt } from './model.ts';

/** In nats. One block's say is capped, so that its neighbours can outvote it. */
export const mostEvidence = 4;

/** Each channel, and the roughness of the tone. */
function featuresIn(workspace: Workspace, blocks: Cells): { planes: Planes; features: Plane[] } {
  const planes = new Planes(workspace, blocks, { left: 0, top: 0, right: blocks.width, bottom: blocks.height });
  const channels = blocks.channels.map((channel) => planes.only(() => planes.crop(copyIn(workspace, channel))));
  const roughness = planes.only(() => {
    const valid = planes.mask(
      copyIn(workspace, blocks.valid),
      copyIn(workspace, new Uint32Array(blocks.valid.length)),
      0,
    );
    const tone = planes.combine('where', channels[0] as Plane, valid);
    const detail = planes.combine('distance', tone, planes.smooth(tone, [1]));
    // Eroding takes out the ridge along an outline, which is rough on neither side.
    return planes.root(planes.filter('erode', planes.smooth(detail, [1]), [1, 1]));
  });
  return { planes, features: [...channels, roughness] };
}

function withoutMargin(planes: Planes, plane: Plane, { width, height }: Cells): Float32Array {
  const [left = 0, top = 0] = planes.workspace.view(Int32Array, planes.window, 2);
  const [values, out] = [planes.values(plane), new Float32Array(width * height)];
  for (let y = 0, at = -top * planes.width - left; y < height; y++, at += planes.width)
    out.set(values.subarray(at, at + width), y * width);
  return out;
}

/** What the belt's and the goods' mixtures describe. */
export const beltFeatures = (blocks: Cells): Float32Array[] =>
  inWorkspace(blocks.valid.length, (workspace) => {
    const { planes, features } = featuresIn(workspace, blocks);
    return features.map((feature) => withoutMargin(planes, feature, blocks));
  });

export interface Evidence {
  /** In nats: above 0 where the goods are likelier than the belt, or where neither is likely. */
  forGoods: Float32Array;
  /** The surprise as belt. */
  unlikeBelt: Float32Array;
  /** The surprise as goods, up to the level that is foreign. */
  unlikeGoods: Float32Array;
}

export const evidenceOf = (blocks: Cells, { belt, goods, foreign }: Belt): Evidence =>
  inWorkspace(blocks.valid.length, (workspace) => {
    const { planes, features } = featuresIn(workspace, blocks);
    const unlikeBelt = planes.surprise(features, belt);
    const otherwise = planes.surprise(features, goods, planes.constant(foreign));
    const forGoods = planes.clamp(planes.combine('subtract', unlikeBelt, otherwise), -mostEvidence, mostEvidence);
    const read = (plane: Plane) => withoutMargin(planes, plane, blocks);
    return { forGoods: read(forGoods), unlikeBelt: read(unlikeBelt), unlikeGoods: read(otherwise) };
  });
