// Scores for a node of the tree, each with its limit at about 1.
import { Probe } from './probe';
import { Shape } from './shape';
import { InspectionStart } from './start';

/** Salience falls to 0 as a node's rim grows to this share of its perimeter: it may be a piece of something else. */
const MOST_RIM: f32 = 0.3;
/** Gloss and glints are lighter than their surround. A node counts as one in full once tone is this much of its contrast. */
const GLINT_LIGHTNESS: f32 = 0.3;
/** Even a calm surround is taken to vary by this much, plus a share of the frame's grain. */
const CALM: f32 = 0.45;
const GRAIN_SHARE: f32 = 0.7;

/** How much further the probe reaches across a soft edge, as a share of the node's thickness. */
const SOFT_REACH: f32 = 0.7;
/** The share of its score that a glint loses. */
const GLINT_DISCOUNT: f32 = 0.6;
/** More pixels are more evidence, up to this many. */
const AMPLE_AREA: f32 = 250;
/** These put the limits at 1. */
const SALIENT: f32 = 28;
const STAINED: f32 = 1.1;

/** Enough digits for a score, and the same ones everywhere. */
function cubeRoot(value: f32): f32 {
  let root = sqrt<f32>(sqrt<f32>(value));
  for (let round = 0; round < 4; round++) root = sqrt<f32>(sqrt<f32>(value * root));
  return root;
}

/** The probe's contrast against its surround, times `weight`. Gives 0 early where that cannot reach `least`. */
function standingOut(start: InspectionStart, probe: Probe, weight: f32, least: f32): f32 {
  const contrast = probe.contrast * weight;
  const calmest = CALM + GRAIN_SHARE * start.grain;
  return contrast < least * calmest ? 0 : contrast / (calmest + probe.contrastAround(CALM));
}

/** What is left of a score once the node last probed is discounted as a possible glint. */
export function unlessGlint(probe: Probe): f32 {
  const glint = min<f32>(max<f32>(probe.lightness / GLINT_LIGHTNESS, 0), 1);
  return 1 - GLINT_DISCOUNT * glint;
}

/** A spot that is light, or that runs out of the frame, may be a region, but it takes more to be salient. */
export function salienceOf(clarity: f32, probe: Probe, shape: Shape): f32 {
  return clarity * unlessGlint(probe) * (1 - shape.rim / (MOST_RIM * shape.perimeter));
}

/** For holes, cracks and other spots with a clear edge. */
export function clarityOf(start: InspectionStart, probe: Probe, node: i32, least: f32): f32 {
  if (!probe.measure(node, 0)) return 0;
  const shape = start.shapes[node];
  const zoom = start.maps.zoom;
  const size = cubeRoot(min(shape.area, AMPLE_AREA * zoom * zoom)) / zoom;
  const edge = probe.evenness * sqrt<f32>(shape.prominence / shape.perimeter);
  return standingOut(start, probe, (size * edge) / SALIENT, least);
}

/** For russet, bruises and other patches that fade into their surround. Soft and light is gloss. */
export function stainOf(start: InspectionStart, probe: Probe, node: i32, least: f32): f32 {
  if (!probe.measure(node, SOFT_REACH)) return 0;
  const matt = unlessGlint(probe);
  return standingOut(start, probe, (probe.evenness * matt * matt) / STAINED, least);
}
