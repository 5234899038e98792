// One picture's pixels, tree and marks, and the changes to them. Every change is saved at once.
import { useEffect, useRef, useState } from 'preact/hooks';
import { ask } from '../../../monitor/browser/requests.ts';
import { messageOf } from '../../../shared/contracts/errors.ts';
import { unpackTree } from '../../../shared/contracts/label-tree.ts';
import { type Growth, RegionTree, type Step } from '../../marking/growth.ts';
import { maskOfRuns, runsOf } from '../../marking/runs.ts';
import { mark, marksOf, pictureAddress } from '../session.ts';

export interface Pen {
  className: string;
  erases: boolean;
}

/** One click or stroke, with the class's mask from before it. */
interface Gesture extends Pen {
  gesture: string;
  base?: Uint8Array;
}

type Region = Gesture & { growth: Growth; step: number };

interface Marking {
  masks: Map<string, Uint8Array>;
  /** The latest click's, which the wheel resizes. */
  region?: Region & { drawn: Uint8Array };
}

async function fetchPart(id: string, part: 'picture' | 'tree', signal: AbortSignal): Promise<Blob> {
  const path = pictureAddress(id, part).replace('api/', '');
  const { value, problem } = await ask(path, (response) => response.blob(), signal);
  if (!value) throw new Error(problem);
  return value;
}

export type MarksInHand = ReturnType<typeof useMarks>;

/** The marks are read again when `revision` changes. */
export function useMarks(id: string, revision: number) {
  const [backdrop, setBackdrop] = useState<ImageBitmap>();
  const [tree, setTree] = useState<RegionTree>();
  const [problem, setProblem] = useState<string>();
  const [marking, setShown] = useState<Marking>();
  // Several turns of the wheel may come before the next drawing.
  const latest = useRef(marking);
  function setMarking(next?: Marking): void {
    latest.current = next;
    setShown(next);
  }
  const fail = (error: unknown) => setProblem(messageOf(error));

  useEffect(() => {
    const stopped = new AbortController();
    fetchPart(id, 'picture', stopped.signal)
      .then((body) => createImageBitmap(body))
      .then(setBackdrop, fail);
    fetchPart(id, 'tree', stopped.signal)
      .then(async (body) => new RegionTree(unpackTree(new Uint32Array(await body.arrayBuffer()))))
      .then(setTree, fail);
    return () => stopped.abort();
  }, []);
  useEffect(() => {
    if (!tree) return;
    let isWanted = true;
    // No change may build on marks that are out of date.
    latest.current = undefined;
    marksOf(id)
      .then((marks) =>
        Object.entries(marks).map(([name, runs]) => [name, maskOfRuns(runs, tree.map.labels.length)] as const),
      )
      .then((masks) => isWanted && setMarking({ masks: new Map(masks) }), fail);
    return () => (isWanted = false);
  }, [tree, revision]);

  function apply({ className, erases, gesture, base }: Gesture, drawn: Uint8Array, region?: Region): void {
    if (!latest.current) return;
    const mask = base?.slice() ?? new Uint8Array(drawn.length);
    for (let pixel = 0; pixel < mask.length; pixel++) if (drawn[pixel]) mask[pixel] = erases ? 0 : 1;
    setMarking({ masks: new Map(latest.current.masks).set(className, mask), region: region && { ...region, drawn } });
    mark(id, { className, runs: runsOf(mask), gesture });
  }

  const begin = (pen: Pen) => ({ ...pen, gesture: `${Math.random()}`, base: latest.current?.masks.get(pen.className) });
  const takeRegion = (region: Region) => apply(region, (region.growth.steps[region.step] as Step).mask(), region);

  return {
    backdrop,
    problem,
    /** Given once marking can begin. */
    tree: marking && tree,
    masks: marking?.masks ?? new Map<string, Uint8Array>(),
    region: marking?.region,
    draw: (pen: Pen, drawn: Uint8Array) => apply(begin(pen), drawn),
    click: (pen: Pen, growth: Growth) => takeRegion({ ...begin(pen), growth, step: growth.natural }),
    growBy(steps: number) {
      const { region } = latest.current ?? {};
      if (region?.growth.steps[region.step + steps]) takeRegion({ ...region, step: region.step + steps });
    },
    release: () => latest.current && setMarking({ masks: latest.current.masks }),
  };
}
