// The page's script uses this too, so it imports only types.
import type { InspectedRegion } from '../../grading/types.ts';

export interface Patch extends Pick<InspectedRegion, 'box' | 'area' | 'object'> {
  labels: number[];
}

/** Joins the marked regions of one object that touch, the largest patch first. */
export function patchesOf(marked: InspectedRegion[]): Patch[] {
  const waiting = new Map(marked.map((region) => [region.label, region]));
  const patches = [];
  for (const [label, first] of waiting) {
    waiting.delete(label);
    let { x, y } = first.box;
    let [right, bottom, area] = [x, y, 0];
    const group = [first];
    for (const { box, neighbours, area: own } of group) {
      [x, y] = [Math.min(x, box.x), Math.min(y, box.y)];
      [right, bottom] = [Math.max(right, box.x + box.width), Math.max(bottom, box.y + box.height)];
      area += own;
      for (const neighbour of neighbours) {
        const region = waiting.get(neighbour);
        if (region && region.object === first.object && waiting.delete(neighbour)) group.push(region);
      }
    }
    const labels = group.map((region) => region.label);
    patches.push({ labels, box: { x, y, width: right - x, height: bottom - y }, area, object: first.object });
  }
  return patches.sort((a, b) => b.area - a.area);
}
