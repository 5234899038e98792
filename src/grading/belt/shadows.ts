// Empty frames lack the goods' shadows, so some are made up from the samples of the bare belt.
import { alike, type Look } from '../camera/looks.ts';
import { darkness, lookWeights } from '../scene/cells.ts';
import type { Sample } from '../statistics/samples.ts';
import { quantile, spaced } from '../statistics/summaries.ts';
import type { Belt } from './model.ts';

/** The least share of the light that is left in a shadow. */
const deepestShadow = 0.3;

/** From 0 up to 1, and unrelated from one `draw` to the next. */
const drawn = (index: number, draw: number) => (index * Math.cbrt(9 + 2 * draw)) % 1;

/** Goods give back some of the light that they keep off, in their own colour. `glow` is what that adds to a black shadow. */
function inShadow(sample: Sample, index: number, glow: number[]): Sample {
  const [tone = 0, ...colours] = sample.slice(0, -1);
  const share = deepestShadow ** drawn(index, 0);
  const light = Math.exp(tone);
  const shaded = share * (light - darkness) + darkness;
  const shadedColours = colours.map((value, at) => {
    // A third colour may be what is left of a spectrum, which is not divided by the light.
    const own = at < 2 ? (value * share * light) / shaded : value;
    return own + (glow[at] ?? 0) * (1 - share) * drawn(index, 1);
  });
  // The shadow's edge and the goods' outlines make it look rough.
  const roughness = Math.hypot(
    sample.at(-1) ?? 0,
    Math.sqrt(Math.abs(tone - Math.log(shaded)) / 16) * drawn(index, 2) ** 2,
  );
  return [Math.log(shaded), ...shadedColours, roughness];
}

/** Light is never quite the same across a frame. */
const inUnevenLight = (sample: Sample, index: number): Sample =>
  sample.map((value, at) =>
    at < sample.length - 1 ? value + ((drawn(index, 3 + at) - 0.5) * alike) / (lookWeights[at] as number) : value,
  );

/** With none of the goods' colour. */
export const shadowsOf = (samples: Sample[]) => samples.map((sample, index) => inShadow(sample, index, []));

export function withShadows(samples: Sample[], glow: number[] = []): Sample[] {
  const some = spaced(samples, samples.length / 2);
  return [
    ...samples,
    ...some.map((sample, index) => inUnevenLight(index % 4 ? inShadow(sample, index, glow) : sample, index)),
  ];
}

/** By colour channel: the goods' less the belt's. */
export const tintOf = (goodsLook: Look, look: Look) =>
  look.map((value, at) => (goodsLook[at] as number) - value).slice(1);

/** How much of the goods' colour a look has, for the light that it lacks. */
function glowShareOf([tone = 0, ...colours]: Look, look: Look, tint: number[]): number {
  const along = (values: number[]) => tint.reduce((sum, value, at) => sum + value * (values[at] as number), 0);
  return (along(colours) - along(look.slice(1))) / along(tint) / (1 - Math.exp(tone - (look[0] as number)));
}

/** From 0 to 1. A white belt shows far more of the goods' colour in their shadows than a dark one does. */
export const glowShareIn = (shadows: Sample[], look: Look, tint: number[]) =>
  Math.min(
    Math.max(
      quantile(
        shadows.map((sample) => glowShareOf(sample, look, tint)),
        0.9,
      ) || 0,
      0,
    ),
    1,
  );

/** Whether it may be the belt in a narrow gap between goods. A black blemish has none of their colour. */
export function isShadowy(seen: Look, { look, goodsLook, glowShare = 0 }: Belt): boolean {
  if (!look || !goodsLook || (seen[0] as number) > (look[0] as number) - alike / 2) return false;
  const share = glowShareOf(seen, look, tintOf(goodsLook, look));
  return share > glowShare / 4 && share < 4 * glowShare ** 3;
}

/** A patterned belt looks smoother where the frame's edge cuts the pattern off. */
export const smootherOf = (samples: Sample[]) =>
  samples.map((sample, index) => sample.with(-1, (sample.at(-1) ?? 0) * drawn(index, 2)));
