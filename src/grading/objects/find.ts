// Tells the goods from the belt, and parts them into objects.
import { separate } from './separate.ts';
import type { Cells } from '../scene/cells.ts';
import type { Belt } from '../scene/model.ts';
import { type Box, type Plane, Planes } from '../planes/planes.ts';
import { copyIn } from '../workspace.ts';
import { inWorkspace, type Workspace } from '../planes/workspace.ts';

/** In nats. One cell's say is capped, so that its neighbours can outvote it. */
const mostEvidence = 4;

export interface Objects {
  /** One a cell, and 0 on the belt. */
  numbers: Uint32Array;
  list: (Box & { number: number; area: number })[];
  /** Otherwise the goods fill the frame, and have no outline. */
  onBelt: boolean;
}

/** Each channel, and the roughness of the tone. */
export function beltFeatures(workspace: Workspace, cells: Cells): { planes: Planes; features: Plane[] } {
  const planes = new Planes(workspace, cells, { left: 0, top: 0, right: cells.width, bottom: cells.height });
  const invalid = planes.only(() => {
    return planes.mask(copyIn(workspace, cells.valid), copyIn(workspace, new Uint32Array(cells.valid.length)), 0);
  });
  const channels = cells.channels.map((channel) =>
    planes.only(() => planes.combine('where', planes.crop(copyIn(workspace, channel)), invalid)),
  );
  const [tone = 0] = channels;
  const roughness = planes.only(() => {
    const detail = planes.combine('distance', tone, planes.smooth(tone, [1]));
    // Eroding takes out the ridge along an outline, which is rough on neither side.
    return planes.root(planes.filter('erode', planes.smooth(detail, [1]), [1, 1]));
  });
  return { planes, features: [...channels, roughness] };
}

/** One byte a cell: 1 where the goods are likelier than the belt, or where neither is likely. */
function notBelt(cells: Cells, { belt, goods, foreign }: Belt): Uint8Array {
  return inWorkspace(cells.valid.length, (workspace) => {
    const { planes, features } = beltFeatures(workspace, cells);
    const otherwise = planes.clamp(planes.surprise(features, goods), -Infinity, foreign);
    const evidence = planes.combine('subtract', planes.surprise(features, belt), otherwise);
    const pooled = planes.smooth(planes.clamp(evidence, -mostEvidence, mostEvidence), [1, 2]);
    // Its neighbours can make a cell belt but not goods, or the narrow gap between two fruit would close.
    const agreed = planes.combine('least', evidence, pooled);
    const mask = workspace.kernels.reserve(cells.valid.length);
    workspace.kernels.positiveCells(mask, planes.window, agreed);
    return workspace.view(Uint8Array, mask, cells.valid.length).slice();
  });
}

/** Without a belt, all valid cells are one object. */
export function findObjects(cells: Cells, belt: Belt | undefined): Objects {
  const { width, height, valid } = cells;
  if (!belt) {
    const whole = { number: 1, left: 0, top: 0, right: width, bottom: height, area: valid.length };
    return { numbers: new Uint32Array(valid.length).fill(1), list: [whole], onBelt: false };
  }
  const { labels: separated, count } = separate(notBelt(cells, belt), width, height);
  return inWorkspace(cells.valid.length, (workspace) => {
    const { kernels } = workspace;
    const numbers = copyIn(workspace, separated);
    kernels.completeObjects(numbers, width, height, count, copyIn(workspace, valid), belt.leastArea);
    const boxes = workspace.view(Int32Array, kernels.measureBoxes(numbers, width, height, count), 5 * (count + 1));
    const list: Objects['list'] = [];
    for (let number = 1; number <= count; number++) {
      const [left = 0, top = 0, right = 0, bottom = 0, area = 0] = boxes.subarray(5 * number);
      if (area > 0) list.push({ number, left, top, right, bottom, area });
    }
    return { numbers: workspace.view(Uint32Array, numbers, valid.length).slice(), list, onBelt: true };
  });
}
