// Finds a frame's objects, scores each against sound goods, and outlines the defects.
import type { Raster } from '../../segmentation/types.ts';
import { figures } from '../measures/index.ts';
import { inWorkspace } from '../planes/workspace.ts';
import { readScene, type Scene, type SceneOptions } from '../scene/read.ts';
import { copyIn } from '../workspace.ts';
import { scoreOf, worstOf } from './calibration.ts';
import { markDefects, outlinedScore } from './defects.ts';
import type { VerdictModel } from './model.ts';
import { readObject, valuesOf } from './readings.ts';
import { mapSurfaces } from './surface.ts';

/** Of an object. Defects that cover less are the cause themselves, whatever they do to the figures of the whole. */
const smallShare = 0.1;
/** The least score of what is not recognised at all: a foreign thing, or a picture that is not fit. */
export const unknownScore = 10;

export interface Finding {
  /** Among the scene's objects. */
  number: number;
  /** Near 0 for the typical sound object, and 1 at the model's limit. */
  score: number;
  /** What is least like sound goods, in plain words. */
  cause: string;
  /** The frame's edge leaves less than half of a usual object. */
  isPiece: boolean;
}

export interface JudgedScene extends Scene {
  findings: Finding[];
  /** 1 on each cell of a defect. */
  defects: Uint8Array;
}

/** The scores are the same without defects, whose outlines take as long again. */
export function judgeScene(
  image: Raster,
  model: VerdictModel,
  options?: SceneOptions,
  withDefects = true,
): JudgedScene {
  const { calibration } = model;
  const scene = readScene(image, model.scene, options);
  const defects = new Uint8Array(scene.cells.valid.length);
  if (scene.objects.list.length === 0) return { ...scene, findings: [], defects };
  return inWorkspace(defects.length, (workspace) => {
    const foreign = new Set(scene.objects.list.flatMap(({ number, isForeign }) => (isForeign ? number : [])));
    const marked = copyIn(workspace, defects);
    const findings = mapSurfaces(workspace, scene, model.usualArea, (surface) => {
      const readings = readObject(surface, model.measures);
      const values = valuesOf(readings);
      const score = scoreOf(values, calibration);
      const worst = worstOf(Object.keys(values), values, calibration) ?? '';
      const defectShare =
        withDefects && score > outlinedScore ? markDefects(marked, surface, readings, calibration) : 0;
      const local = Object.keys(values).filter((name) => figures[name]?.extent === 'part');
      const decisive = defectShare > 0 && defectShare < smallShare ? worstOf(local, values, calibration) : undefined;
      const { number, isPiece } = surface;
      // A sliver at the frame's edge may be all shade, and so like no goods.
      if (isPiece || !foreign.has(number))
        return { number, score, cause: figures[decisive ?? worst]?.cause ?? '', isPiece };
      const cause = 'it is nothing like the goods, and may be a foreign thing or dirt on the belt';
      return { number, score: Math.max(score, unknownScore), cause, isPiece };
    });
    defects.set(workspace.view(Uint8Array, marked, defects.length));
    return { ...scene, findings, defects };
  });
}
