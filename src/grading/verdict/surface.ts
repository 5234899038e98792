// One object cut out of its frame, so that nothing around it has a say in its verdict.
import type { Address } from '../../segmentation/kernel-memory.ts';
import type { Scene } from '../scene/read.ts';
import { type Box, type Plane, Planes } from '../planes/planes.ts';
import { copyIn } from '../workspace.ts';
import type { Workspace } from '../planes/workspace.ts';

/** The rim mixes with the belt, and on a round fruit it turns from the light. This share of the radius is left out. */
const rimShare = 0.06;
/** Beside another object it is this share, since the cut between them is not exact, and may take in its stalk. */
const contactShare = 0.15;
/** In radii. A cut of this length takes an eighth of the radius off a round fruit, which is twice its rim. */
const shallowCut = 1;

export interface Surface {
  scene: Scene;
  number: number;
  box: Box;
  planes: Planes;
  /** The tone, then the colours. Each is NaN off the object and on its rim. */
  channels: Plane[];
  /** For each channel: its value, its contrast with the surround, and how much it varies nearby. None has a direction. */
  features: Plane[];
  /** How many cells those have. */
  area: number;
  /** With its rim. */
  wholeArea: number;
  /** How many cells deep the rim is. */
  rim: number;
  /** In cells: the median whole object of the sound examples. */
  usualArea: number;
  /** Where the frame's edge cuts the object, the share of a usual one that shows. Otherwise 1. */
  seenShare: number;
  /** Less than half of it shows. */
  isPiece: boolean;
  /** The frame's objects, one a cell. */
  objects: Address;
}

/** A mask that is -1 near any other object, and else 0. */
function awayFromOthers(planes: Planes, valid: Address, objects: Address, number: number, area: number): Plane {
  const offBelt = planes.combine('subtract', planes.constant(-1), planes.mask(valid, objects, 0));
  const offOthers = planes.combine('subtract', planes.mask(valid, objects, number), offBelt);
  const steps = Array.from({ length: Math.ceil(contactShare * Math.sqrt(area / Math.PI)) }, () => 1);
  return planes.filter('erode', offOthers, steps);
}

/** Where the frame's edge cuts off little, the outline lies just beyond it and the rim shows within. The edge then counts as belt. */
function withRimAtShallowCut(planes: Planes, mask: Plane, area: number): Plane {
  const onBelt = planes.withBeltAround(planes.only(() => mask));
  const innerArea = (of: Plane) => planes.countAbove(planes.filter('erode', of, [1]), -1);
  const cutLength = innerArea(mask) - innerArea(onBelt);
  return cutLength < shallowCut * Math.sqrt(area / Math.PI) ? onBelt : mask;
}

/** Each surface lives only while `visit` runs. */
export function mapSurfaces<Result>(
  workspace: Workspace,
  scene: Scene,
  usualArea: number,
  visit: (surface: Surface) => Result,
): Result[] {
  const { cells } = scene;
  const { numbers, list, onBelt } = scene.objects;
  const [valid, objects] = [copyIn(workspace, cells.valid), copyIn(workspace, numbers)];
  const frameChannels = cells.channels.map((channel) => copyIn(workspace, channel));
  return list.map(({ number, area, ...box }) =>
    workspace.scoped(() => {
      const planes = new Planes(workspace, cells, box);
      const isCut = box.left === 0 || box.top === 0 || box.right === cells.width || box.bottom === cells.height;
      let rim = 0;
      const inner = planes.only(() => {
        let mask = planes.mask(valid, objects, number);
        if (onBelt && isCut) mask = withRimAtShallowCut(planes, mask, area);
        for (let left = planes.countAbove(mask, -1); rim < rimShare * Math.sqrt(area / Math.PI); rim++) {
          const eroded = planes.filter('erode', mask, [1]);
          const remaining = planes.countAbove(eroded, -1);
          if (remaining === left || remaining < area / 2) break;
          [mask, left] = [eroded, remaining];
        }
        if (list.length === 1) return mask;
        const apart = planes.combine('least', mask, awayFromOthers(planes, valid, objects, number, area));
        return planes.countAbove(apart, -1) < area / 2 ? mask : apart;
      });
      const channels = frameChannels.map((channel) =>
        planes.only(() => planes.combine('where', planes.crop(channel), inner)),
      );
      const seenShare = onBelt && isCut ? Math.min(area / usualArea, 1) : 1;
      const [features, innerArea] = [featuresOf(planes, channels), planes.countAbove(inner, -1)];
      const seen = { area: innerArea, wholeArea: area, rim, usualArea, seenShare, isPiece: seenShare < 0.5 };
      return visit({ scene, number, box, planes, channels, features, ...seen, objects });
    }),
  );
}

function featuresOf(planes: Planes, channels: Plane[]): Plane[] {
  return channels.flatMap((channel, index) => {
    const fine = planes.smooth(channel, [1]);
    const middle = planes.smooth(fine, [2]);
    const coarse = planes.smooth(middle, [4]);
    // Tone shows roughness from cell to cell. Colour is noisy there, and shows a mottle at twice the size.
    const variation = planes.only(() => {
      const detail =
        index === 0 ? planes.combine('distance', channel, middle) : planes.combine('distance', middle, coarse);
      return planes.root(planes.smooth(detail, [1, 2, 4]));
    });
    return [fine, planes.combine('subtract', fine, coarse), variation];
  });
}
