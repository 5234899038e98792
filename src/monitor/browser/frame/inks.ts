// Which colour each layer gives to the regions of a frame, and to the borders between them.
import type { InspectedRegion, Judgement } from '../../../grading/types.ts';
import { classColours } from '../../../imaging/pictures/class-colours.ts';

export const layerNames = ['objects', 'defects', 'classes', 'contours', 'salient'] as const;
export type Layer = (typeof layerNames)[number];
export type Switches = Record<Layer, boolean>;

/** What is drawn over the picture. */
export interface Marks extends Pick<Judgement, 'objects' | 'classShares'> {
  switches: Partial<Switches>;
  /** None at a level of the slider, of which only the contours are known. */
  regions: InspectedRegion[];
}

const rgba = (red: number, green: number, blue: number, alpha: number) =>
  new Uint32Array(Uint8Array.of(red, green, blue, alpha).buffer)[0] as number;

export const inks = {
  contour: rgba(255, 255, 255, 225),
  shadow: rgba(0, 0, 0, 110),
  salient: rgba(255, 32, 160, 255),
  chosenEdge: rgba(90, 220, 255, 255),
  chosenFill: rgba(200, 240, 255, 26),
  pass: rgba(62, 213, 152, 255),
  reject: rgba(255, 59, 48, 255),
  partial: rgba(146, 155, 176, 255),
  defectEdge: rgba(255, 32, 160, 255),
};

/**
 * `fills` and `hatches` are by label, and `between` gives the ink of a border. The ink 0 draws nothing.
 * A defect is hatched, since a tint would mix with the skin into the colour of another fault.
 */
export function inksFor(
  { switches, regions, objects = [], classShares = {} }: Marks,
  chosen: number[],
  labelCount: number,
) {
  const byLabel = () => new Uint32Array(labelCount + 1);
  const [fills, hatches, edges, owners, isChosen] = [byLabel(), byLabel(), byLabel(), byLabel(), byLabel()];
  const colours = classColours(Object.keys(classShares));
  const hasBelt = regions.some(({ object }) => object !== undefined);
  for (const { label, object = 0, defect, salient, class: name = '' } of regions) {
    const colour = colours.get(name);
    const isBelt = hasBelt && object === 0;
    if (switches.classes && colour && !isBelt) fills[label] = rgba(...colour, 140);
    if (switches.salient && salient) edges[label] = inks.salient;
    if (switches.defects && defect) edges[label] = hatches[label] = inks.defectEdge;
    if (switches.objects) owners[label] = object;
  }
  for (const label of chosen) [isChosen[label], fills[label]] = [1, fills[label] || inks.chosenFill];
  const hasVerdict = (verdict: string, ...labels: number[]) =>
    labels.some((label) => objects[(owners[label] as number) - 1]?.verdict === verdict);

  function between(a: number, b: number): number {
    if (isChosen[a] !== isChosen[b]) return inks.chosenEdge;
    if (owners[a] !== owners[b])
      return hasVerdict('reject', a, b) ? inks.reject : hasVerdict('pass', a, b) ? inks.pass : inks.partial;
    if (edges[a] !== edges[b]) return edges[a] || (edges[b] as number);
    return switches.contours ? inks.contour : 0;
  }
  return { fills, hatches, between };
}
