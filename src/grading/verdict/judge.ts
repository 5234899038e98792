// Finds a frame's objects, scores each against sound goods, and outlines the defects.
import type { Raster } from '../../segmentation/types.ts';
import { type Regions, readCells } from './cells.ts';
import { markDefects } from './defects.ts';
import { causes, type Figures, measure, scoreOf } from './figures.ts';
import { figureNames, type VerdictModel } from './model.ts';
import { findObjects } from './objects.ts';
import { mapSurfaces } from './surface.ts';
import { copyIn } from '../workspace.ts';
import { inWorkspace } from './workspace.ts';

export interface Finding {
  /** 0 for the usual sound object, and 1 at the model's limit. */
  score: number;
  /** Which figure was worst, in plain words. */
  cause: string;
}

export const defectBit = 1 << 23;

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

export function judge(image: Raster, regions: Regions, model: VerdictModel, scoreLimit: number): Judged {
  const cells = readCells(image, regions, model.colour);
  const objects = findObjects(cells, model.belt);
  return inWorkspace(cells.labels.length, (workspace) => {
    const { kernels } = workspace;
    const defects = copyIn(workspace, new Uint8Array(cells.labels.length));
    const found = mapSurfaces(workspace, cells, objects, (surface) => {
      const figures = measure(surface, model.sound, model.faults);
      const finding = worstOf(figures, model);
      if (finding.score > scoreLimit) markDefects(defects, surface, figures, model, scoreLimit);
      return { number: surface.number, finding };
    });

    const numberCount = (objects.list.at(-1)?.number ?? 1) + 1;
    const pixels = copyIn(workspace, regions.labels);
    const numbers = copyIn(workspace, new Uint32Array(numberCount));
    kernels.paintPixels(
      pixels,
      defectBit,
      image.width,
      image.height,
      numbers,
      copyIn(workspace, objects.numbers),
      defects,
      copyIn(workspace, cells.labels),
      cells.regionCount,
    );
    const findings: Finding[] = [];
    const newNumbers = workspace.view(Uint32Array, numbers, numberCount);
    for (const { number, finding } of found) {
      const newNumber = newNumbers[number];
      if (newNumber) findings[newNumber - 1] = finding;
    }
    return { keys: workspace.view(Uint32Array, pixels, regions.labels.length).slice(), findings };
  });
}
