// The files that are published for a frame, apart from result.json. docs/outputs.md describes each.
import type { Inspection } from '../grading/types.ts';
import type { MergeTree } from '../segmentation/types.ts';
import { encodeJpeg, encodePng } from './encode.ts';
import { encodeGeojson } from './geojson.ts';
import type { Image } from './image.ts';
import { encodeLinkage } from './linkage.ts';
import { curveChart } from './pictures/curve.ts';
import { previewPicture } from './pictures/preview.ts';
import { edgeImage, meanImage, randomColours } from './pictures/regions.ts';
import { encodeTiff } from './tiff/write.ts';

export type ExtraOutput = 'edges' | 'colours' | 'means' | 'curve' | 'tree' | 'polygons';

export interface OutputFile {
  name: string;
  bytes: Uint8Array;
  contentType: string;
}

const treeVersion = 1;

const contentTypes = {
  png: 'image/png',
  jpg: 'image/jpeg',
  tif: 'image/tiff',
  svg: 'image/svg+xml',
  json: 'application/json',
  geojson: 'application/geo+json',
  npy: 'application/octet-stream',
};

const file = (stem: string, extension: keyof typeof contentTypes, contents: Uint8Array | string): OutputFile => ({
  name: `${stem}.${extension}`,
  bytes: typeof contents === 'string' ? Buffer.from(contents) : contents,
  contentType: contentTypes[extension],
});

/** PNG holds neither more than 16 bits nor a place on the Earth. */
function labelMap(stem: string, { width, height, georeferencing }: Image, labels: Uint32Array, count: number) {
  const shape = { width, height, bands: 1 };
  const narrow = count < 2 ** 16 ? new Uint16Array(labels) : undefined;
  if (narrow && !georeferencing) return file(stem, 'png', encodePng({ ...shape, data: narrow }));
  return file(stem, 'tif', encodeTiff({ ...shape, data: narrow ?? labels, nodata: 0, georeferencing }));
}

function treeFiles(image: Image, tree: MergeTree): OutputFile[] {
  const start = labelMap('start', image, tree.startLabels, tree.startCount);
  const linkage = file('linkage', 'npy', encodeLinkage(tree));
  const parts = tree.startCount - tree.costs.length;
  const index = { version: treeVersion, start: start.name, linkage: linkage.name, startCount: tree.startCount, parts };
  return [start, linkage, file('tree', 'json', `${JSON.stringify(index)}\n`)];
}

/** The label map comes first, then the preview, then the extras. `tree` is needed for the extra of that name. */
export async function encodeOutputs(
  image: Image,
  segmentation: Inspection,
  extras: readonly ExtraOutput[] = [],
  tree?: MergeTree,
): Promise<[labels: OutputFile, ...others: OutputFile[]]> {
  const makers = {
    edges: () => file('edges', 'png', encodePng(edgeImage(segmentation))),
    colours: () => file('colours', 'png', encodePng(randomColours(segmentation))),
    means: () => file('means', 'tif', encodeTiff(meanImage(image, segmentation))),
    curve: () => file('curve', 'svg', curveChart(segmentation)),
    tree: () => (tree ? treeFiles(image, tree) : []),
    polygons: () => file('regions', 'geojson', encodeGeojson(segmentation, image.georeferencing)),
  };
  const preview = encodeJpeg(await previewPicture(image, segmentation));
  const labels = labelMap('labels', image, segmentation.labels, segmentation.regionCount);
  return [labels, file('preview', 'jpg', preview), ...extras.flatMap((extra) => makers[extra]())];
}
