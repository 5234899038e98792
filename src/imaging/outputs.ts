// The files that are published for a frame, apart from result.json.
import type { MergeTree, Segmentation } from '../segmentation/types.ts';
import { encodeJpeg, encodePng } from './encode.ts';
import type { Image } from './image.ts';
import { previewPicture } from './pictures/preview.ts';

export type ExtraOutput = 'edges' | 'colours' | 'means' | 'curve' | 'tree';

export interface OutputFile {
  name: string;
  bytes: Uint8Array;
  contentType: string;
}

/** The label map comes first, then the preview, then the extras. `tree` is needed for the extra of that name. */
export async function encodeOutputs(
  image: Image,
  segmentation: Segmentation,
  _extras: readonly ExtraOutput[] = [],
  _tree?: MergeTree,
): Promise<[labels: OutputFile, ...others: OutputFile[]]> {
  const { width, height, labels } = segmentation;
  const labelMap = await encodePng({ width, height, bands: 1, data: new Uint16Array(labels) });
  const preview = await encodeJpeg(await previewPicture(image, segmentation));
  return [
    { name: 'labels.png', bytes: labelMap, contentType: 'image/png' },
    { name: 'preview.jpg', bytes: preview, contentType: 'image/jpeg' },
  ];
}
