// What a label of the picture stands for, and how large that is.
import type { InspectedRegion } from '../../../grading/types.ts';
import type { Patch } from '../../../imaging/pictures/patches.ts';
import { grouped } from '../../../shared/service/words.ts';
import type { ShownResult } from '../../server/api.ts';
import { percent, short } from '../format.ts';

/** A region, or the whole defect that it is in, which may be cut into many. */
export interface Part extends Pick<Patch, 'labels' | 'box'> {
  title: string;
  size: string;
}

/** What lies on an object is measured against that, and in millimetres where it is. */
function sizeOf({ area, object: number }: Pick<Patch, 'area' | 'object'>, { objects, width, height }: ShownResult) {
  const object = objects?.find((each) => each.number === number);
  if (!object) return `${grouped(area)} px · ${percent(area, width * height)} of the frame`;
  const size = object.areaMm2 ? `${short((area * object.areaMm2) / object.area)} mm²` : `${grouped(area)} px`;
  return `${size} · ${percent(area, object.area)} of object ${object.number}`;
}

export function partOf(region: InspectedRegion, defects: Patch[], result: ShownResult): Part {
  const defect = region.defect ? defects.find(({ labels }) => labels.includes(region.label)) : undefined;
  if (defect) return { ...defect, title: 'Defect', size: sizeOf(defect, result) };
  return { labels: [region.label], box: region.box, title: `Region ${region.label}`, size: sizeOf(region, result) };
}
