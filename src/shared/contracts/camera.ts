// When a camera has drifted from what its model was taught on. The page's script uses it too.
import type { CameraReport } from '../../grading/types.ts';

export type CameraFigure = Exclude<keyof CameraReport, 'fit' | 'cause' | 'check'>;

/** For each ratio to the taught value: the range that needs no attention, and what to check outside it. */
export const cameraBounds = {
  size: { words: 'size', least: 0.85, most: 1.15, check: "the camera's distance, zoom and resolution" },
  brightness: { words: 'brightness', least: 0.75, most: 1.3, check: 'the lamps and the exposure' },
  colourBalance: { words: 'colour balance', least: 0.95, most: 1.05, check: 'the lamps and the white balance' },
  sharpness: { words: 'sharpness', least: 0.75, most: Number.POSITIVE_INFINITY, check: 'the lens and the focus' },
  noise: { words: 'noise', least: 0, most: 1.5, check: "the belt, and the camera's gain and compression" },
} satisfies Record<CameraFigure, { words: string; least: number; most: number; check: string }>;

export const cameraFigures = Object.keys(cameraBounds) as CameraFigure[];

/** One sentence for each figure that is out of its range. Give it the medians of many frames, since one frame's vary. */
export function driftsOf(ratios: Record<CameraFigure, number>): string[] {
  return cameraFigures.flatMap((figure) => {
    const [ratio, { words, least, most, check }] = [ratios[figure], cameraBounds[figure]];
    if (ratio >= least && ratio <= most) return [];
    return `The pictures' ${words} is ${Math.round(100 * ratio)}% of what was taught. Check ${check}.`;
  });
}
