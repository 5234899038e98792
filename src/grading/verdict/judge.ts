// Finds a frame's objects, scores each against sound goods, and outlines the defects.
import type { Parts, Raster } from '../../segmentation/types.ts';
import { paintPixels } from '../scene/paint.ts';
import { readScene } from '../scene/read.ts';
import { markDefects } from './defects.ts';
import { causes, type Figures, measure, scoreOf } from './figures.ts';
import { figureNames, type VerdictModel } from './model.ts';
import { mapSurfaces } from './surface.ts';
import { copyIn } from '../workspace.ts';
import { inWorkspace } from '../planes/workspace.ts';

export { defectBit } from '../scene/paint.ts';

export interface Finding {
  /** 0 for the usual sound object, and 1 at the model's limit. */
  score: number;
  /** Which figure was worst, in plain words. */
  cause: string;
}

export interface Judged {
  /**
   * One a pixel: 0 on the belt, or its object's number, from 1 in order of first appearance.
   * A defect has `defectBit` too. Only objects over the score limit have any.
   */
  keys: Uint32Array;
  /** The first is of object 1. */
  findings: Finding[];
}

function worstOf(figures: Figures, { limits }: VerdictModel): Finding {
  let worst = { score: -Infinity, cause: causes.surface };
  for (const name of figureNames) {
    const score = scoreOf(figures[name]?.value, limits[name]);
    if (score > worst.score) worst = { score, cause: causes[name] };
  }
  return { ...worst, score: Math.max(worst.score, 0) };
}

export function judge(
  image: Raster,
  regions: Pick<Parts, 'width' | 'height' | 'labels' | 'regionCount'>,
  model: VerdictModel,
  scoreLimit: number,
): Judged {
  const { cells, objects } = readScene(image, model);
  return inWorkspace(cells.valid.length, (workspace) => {
    const defects = copyIn(workspace, new Uint8Array(cells.valid.length));
    const found = mapSurfaces(workspace, cells, objects, (surface) => {
      const figures = measure(surface, model.sound, model.faults);
      const finding = worstOf(figures, model);
      if (finding.score > scoreLimit) markDefects(defects, surface, figures, model, scoreLimit);
      return { number: surface.number, finding };
    });

    const { keys, numbers } = paintPixels(
      objects,
      workspace.view(Uint8Array, defects, cells.valid.length).slice(),
      regions,
    );
    const findings: Finding[] = [];
    for (const { number, finding } of found) {
      const newNumber = numbers[number];
      if (newNumber) findings[newNumber - 1] = finding;
    }
    return { keys, findings };
  });
}
