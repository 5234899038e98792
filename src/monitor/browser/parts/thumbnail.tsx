import { FileWarning, Hourglass, ImageOff } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { errorOf, hasResult, isFileless } from '../../../shared/contracts/result.ts';
import type { FrameObjects, FrameRow, View } from '../../server/api.ts';
import { usePolled } from '../requests.ts';
import { framePath } from '../route.ts';

// The room round an object, as a share of its longer side.
const cropMargin = 0.12;

const previewAddress = (run: string, id: string) => `api/${framePath(run, id)}/preview`;

/** Has the browser fetch what a thumbnail needs. */
export function preload(run: string, { id, item, outcome }: FrameRow): Promise<unknown> {
  const frame = item?.shown.frame ?? id;
  if (!item && (!hasResult(outcome) || outcome.isFileless)) return Promise.resolve();
  const picture = Object.assign(new Image(), { src: previewAddress(run, frame) }).decode();
  return Promise.allSettled([
    picture,
    item && fetch(`api/${framePath(run, frame)}/objects`).then((answer) => answer.text()),
  ]);
}

/** Nothing until those of this very frame have come. */
export function useObjects(run: string, frame?: string): FrameObjects | undefined {
  const { value, isCurrent } = usePolled<FrameObjects>(frame && `${framePath(run, frame)}/objects`, (known) =>
    known ? undefined : 2000,
  );
  return isCurrent ? value : undefined;
}

const notKept = <ImageOff aria-label="No picture was kept" />;

/** The part of a frame's preview that shows one object. */
export function Crop({ run, view, found }: { run: string; view: View; found?: FrameObjects }) {
  const box = found?.objects.find(({ number }) => number === view.object)?.box;
  if (!found) return <span class="thumbnail" />;
  if (!box || found.isFileless) return <span class="thumbnail">{notKept}</span>;
  const margin = cropMargin * Math.max(box.width, box.height);
  const [x, y, width, height] = [box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin];
  // The inner picture cuts off what lies outside the crop, which would else fill the rest of the thumbnail.
  return (
    <span class="thumbnail">
      <svg class="crop" viewBox={`0 0 ${width} ${height}`} role="img" aria-label={`Its view in ${found.name}`}>
        <svg width={width} height={height} aria-hidden="true">
          <image href={previewAddress(run, view.frame)} x={-x} y={-y} width={found.width} height={found.height} />
        </svg>
      </svg>
    </span>
  );
}

function ItemThumbnail({ run, view }: { run: string; view: View }) {
  return <Crop run={run} view={view} found={useObjects(run, view.frame)} />;
}

export function Thumbnail({ run, frame, isLazy }: { run: string; frame: FrameRow; isLazy?: boolean }) {
  const { id, outcome, item } = frame;
  const [isMissing, setMissing] = useState(false);
  if (item) return <ItemThumbnail run={run} view={item.shown} />;
  function picture() {
    if (!outcome) return <Hourglass />;
    if (errorOf(outcome)) return <FileWarning />;
    if (isFileless(outcome)) return notKept;
    if (isMissing) return <ImageOff aria-label="The preview was removed" />;
    return (
      <img loading={isLazy ? 'lazy' : 'eager'} src={previewAddress(run, id)} alt="" onError={() => setMissing(true)} />
    );
  }
  return <span class="thumbnail">{picture()}</span>;
}
