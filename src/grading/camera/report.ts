// Decides whether a picture can be judged, and says what to check if it cannot.
import { trimmed } from '../../segmentation/regions.ts';
import type { CameraReport } from '../types.ts';
import { leastDetail } from './figures.ts';
import type { Camera, Figures } from './model.ts';

export interface Fault {
  check: 'lens' | 'lamps' | 'focus' | 'belt' | 'camera';
  cause: string;
}

/** By what factor a figure may pass the range of the examples. */
const tolerance = { brightness: 1.5, colour: 1.25, sharpness: 1.5, noise: 2, blockiness: 1.3 };
/** In units of white: the glare that bright goods may throw on a black belt. */
const glare = 0.03;

export const strangeBelt: Fault = {
  check: 'belt',
  cause: 'The picture shows a belt that was never taught. Check the belt, or teach the model on it.',
};

/** The first that applies, since a covered lens also leaves no colour and no detail. `leeway` is a share of the tolerances. */
export function faultIn(seen: Figures, { figures: taught }: Camera, onBelt: boolean, leeway = 1): Fault | undefined {
  const isUnder = (name: keyof Figures, factor: number) => seen[name] < taught[name].low / factor ** leeway;
  const isOver = (name: keyof Figures, factor: number) => seen[name] > taught[name].high * factor ** leeway;
  const light = seen.brightness / taught.brightness.usual;
  const forGlare = 1 + glare / taught.brightness.usual;
  // With no belt to go by, the goods themselves may be darker or brighter.
  const lightTolerance = forGlare * tolerance.brightness ** (onBelt ? 1 : 2);
  const isDim = isUnder('brightness', lightTolerance);
  const isBlank = seen.sharpness < 2 * leastDetail && isUnder('sharpness', tolerance.sharpness);

  if ((isBlank && light <= 1) || (isDim && light < 1 / 4))
    return {
      check: 'lens',
      cause: 'The picture is dark or blank. Check that the lens is not covered, and that the lamps are on.',
    };
  if (isBlank)
    return {
      check: 'lens',
      cause: 'The picture is bright and blank. Check that no light blinds the lens, and that nothing covers it.',
    };
  if (seen.colourfulness < leastDetail / 2 && isUnder('colourfulness', 4))
    return {
      check: 'camera',
      cause: 'The picture is grey, but the examples were in colour. Check the colour mode of the camera.',
    };
  const isBlocky = isOver('blockiness', tolerance.blockiness);
  // Fog also brightens the picture, so less of a loss is proof of it.
  const isBrighter = light > 1.1;
  if (isUnder('sharpness', isBrighter ? Math.sqrt(tolerance.sharpness) * 1.1 : tolerance.sharpness)) {
    // Compression takes detail away, but blur also makes a JPEG's blocks show, so either may be the cause.
    const alsoQuality = isBlocky ? " Then check the camera's JPEG quality." : '';
    return isBrighter
      ? {
          check: 'lens',
          cause: 'The picture is pale and has lost its contrast. Check the lens for fog, dust or glare.',
        }
      : {
          check: 'focus',
          cause: `The picture has lost its detail. Check the focus, and the lens for fog or dirt.${alsoQuality}`,
        };
  }
  const alsoBelt = onBelt ? ', and that the belt is the taught one' : ', and then the goods';
  if (isDim || isOver('brightness', lightTolerance))
    return {
      check: 'lamps',
      cause: `The picture is far ${isDim ? 'darker' : 'brighter'} than the examples. Check the lamps and the camera's exposure${alsoBelt}.`,
    };
  const isCast = (name: keyof Figures) =>
    isUnder(name, tolerance.colour * forGlare) || isOver(name, tolerance.colour * forGlare);
  if (isCast('colourBalance') || isCast('tint'))
    return {
      check: 'lamps',
      cause: `The picture has another colour than the examples. Check the lamps and the camera's white balance${alsoBelt}.`,
    };
  // Rounding to 8 bits alone can double the faint noise of a compressed picture's colours.
  if (isOver('noise', tolerance.noise) || isOver('colourNoise', 2 * tolerance.noise))
    return {
      check: 'camera',
      cause: `The picture is far noisier than the examples. Check the camera's gain and the lamps${alsoBelt}.`,
    };
  if (isBlocky)
    return {
      check: 'camera',
      cause: "The picture is far more compressed than the examples. Raise the camera's JPEG quality.",
    };
  return onBelt && isOver('sharpness', tolerance.sharpness ** 3) ? strangeBelt : undefined;
}

/** How a picture that is still fit differs from the examples. One that lacks their noise can be judged, but scores higher. */
export function doubtAbout(seen: Figures, camera: Camera, onBelt: boolean): string | undefined {
  const isSmooth = (name: keyof Figures) => seen[name] < camera.figures[name].low / tolerance.noise;
  const smoothed =
    isSmooth('noise') || isSmooth('colourNoise')
      ? "The picture is smoother than the examples. Check that it has their format, and the camera's JPEG quality and noise filter."
      : undefined;
  return faultIn(seen, camera, onBelt, 1 / 3)?.cause ?? smoothed;
}

/** A figure that could not be measured counts as unchanged. */
export function reportOf(seen: Partial<Figures>, { figures }: Camera, fault?: Fault): CameraReport {
  const ratio = (name: keyof Figures) => trimmed((seen[name] ?? figures[name].usual) / figures[name].usual, 3);
  return {
    fit: !fault,
    ...fault,
    size: ratio('size'),
    brightness: ratio('brightness'),
    colourBalance: ratio('colourBalance'),
    sharpness: ratio('sharpness'),
    noise: ratio('noise'),
  };
}
