// Fetches what is drawn of a frame. Each part may be missing, with its reason.
import { useEffect, useMemo, useState } from 'preact/hooks';
import { type LabelTree, labelsAtLevel, unpackTree } from '../../../shared/contracts/label-tree.ts';
import type { ShownResult, Unavailable } from '../../server/api.ts';
import { type Asked, ask, repeat } from '../requests.ts';

export type Level = Pick<ShownResult, 'regionCount' | 'S' | 'regions'>;

/** A label map as it is shown: `relabel` turns each of the map's labels into the level's. */
export interface Partition {
  map: LabelTree;
  relabel: Uint32Array;
}

const settleMs = 120;

/** Asks for nothing without a path. Tries again only while the server cannot be reached. */
function usePart<Part>(path: string | undefined, read: (body: Blob) => Promise<Part>, delayMs = 0): Asked<Part> {
  const [part, setPart] = useState<Asked<Part> & { path?: string }>({});
  useEffect(() => {
    if (!path) return;
    let isAnswered = false;
    const fetchPart = async (signal: AbortSignal) => {
      const { value: body, problem } = await ask(path, (response) => response.blob(), signal);
      const json = body?.type.includes('json') ? (JSON.parse(await body.text()) as Partial<Unavailable>) : {};
      const value = body && !json.unavailable ? await read(body) : undefined;
      if (!signal.aborted)
        setPart({ path, value, problem: problem ?? json.unavailable ?? (body ? undefined : 'It was removed.') });
      isAnswered = true;
    };
    let stop = () => clearTimeout(timer);
    const timer = setTimeout(() => (stop = repeat(fetchPart, () => (isAnswered ? undefined : 1000))), delayMs);
    return () => stop();
  }, [path]);
  return part.path === path ? part : {};
}

const readTree = async (body: Blob) => unpackTree(new Uint32Array(await body.arrayBuffer()));
const readPicture = (body: Blob) => createImageBitmap(body);
const readLevel = async (body: Blob) => JSON.parse(await body.text()) as Level;

/** `regions` is the slider's level, or nothing for the published one. */
export function useLayers(path: string, result: ShownResult, regions?: number) {
  const preview = usePart(`${path}/preview`, readPicture);
  const picture = usePart(`${path}/picture`, readPicture);
  const published = usePart(`${path}/labels`, readTree);
  // The tree takes longest, and must not hold up the two that come through the same process.
  const tree = usePart(picture.value && (published.value ?? published.problem) ? `${path}/tree` : undefined, readTree);
  const measured = usePart(regions === undefined ? undefined : `${path}/levels/${regions}`, readLevel, settleMs);

  const map = regions === undefined ? published.value : tree.value;
  const partition = useMemo(
    () => map && { map, relabel: labelsAtLevel(map, regions ?? map.regionCount) },
    [map, regions],
  );
  const isClean = picture.value && (map ?? published.problem) !== undefined;
  return {
    /** The preview has the contours in it already. */
    backdrop: isClean ? picture.value : preview.value,
    isClean,
    partition,
    level: regions === undefined ? result : measured.value,
    tree: tree.value,
    problems: {
      picture: picture.problem,
      preview: preview.problem,
      labels: published.problem,
      tree: tree.problem,
      level: measured.problem,
    },
  };
}
