// Sorts looks into groups, each from its most usual picture to its oddest. The time grows in step with their number.
import { layoutStart, lookLength } from './describe.ts';

/** Each picture, by its place in the list of looks, is in one group or among the odd ones. */
export interface Grouping {
  /** The largest first. */
  groups: number[][];
  /** The oddest first. */
  odd: number[];
}

const mostGroups = 14;
/** The groups' centres and spreads are found on this many pictures. */
const sampleSize = 1200;
const rounds = 12;
/** Fewer look-alikes than this tell nothing of what is usual. */
const smallestGroup = 8;
/** A picture is odd at this many times its group's median oddness. */
const oddRatio = 2;

const evenly = <Item>(items: Item[], count: number) =>
  items.length <= count
    ? items
    : Array.from({ length: count }, (_, place) => items[Math.floor((place * items.length) / count)] as Item);

const median = (values: ArrayLike<number>) => Float32Array.from(values).sort()[values.length >> 1] as number;

function squaredDistance(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < lookLength; at++) sum += ((a[at] as number) - (b[at] as number)) ** 2;
  return sum;
}

function membersOf(centres: Float32Array[], looks: Float32Array[]): number[][] {
  const members = centres.map((): number[] => []);
  looks.forEach((look, index) => {
    const distances = centres.map((centre) => squaredDistance(centre, look));
    members[distances.indexOf(Math.min(...distances))]?.push(index);
  });
  return members.filter((group) => group.length > 0);
}

function meanOf(looks: Float32Array[]): Float32Array {
  const mean = new Float32Array(lookLength);
  for (const look of looks) {
    for (let at = 0; at < lookLength; at++) (mean[at] as number) += (look[at] as number) / looks.length;
  }
  return mean;
}

/** k-means. Each first centre is the look farthest from the others, so that a rare kind of picture gets its own. */
function centresOf(looks: Float32Array[], count: number): Float32Array[] {
  let centres = [meanOf(looks)];
  let gaps = looks.map(() => Number.POSITIVE_INFINITY);
  while (centres.length < count) {
    gaps = gaps.map((gap, index) =>
      Math.min(gap, squaredDistance(centres.at(-1) as Float32Array, looks[index] as Float32Array)),
    );
    // The very farthest are single odd pictures.
    const far = gaps.toSorted((a, b) => b - a)[Math.min(smallestGroup, gaps.length - 1)] as number;
    centres.push(looks[gaps.indexOf(far)] as Float32Array);
  }
  for (let round = 0; round < rounds; round++) {
    centres = membersOf(centres, looks).map((group) => meanOf(group.map((index) => looks[index] as Float32Array)));
  }
  return centres;
}

/** How far each look's worst colour, texture and place are from the group's medians, in the group's own spreads. */
function oddnessIn(group: Float32Array[]): number[] {
  const sample = evenly(group, sampleSize / 4);
  const usual = Float32Array.from({ length: lookLength }, (_, at) => median(sample.map((look) => look[at] as number)));
  const spreads = usual.map((middle, at) => median(sample.map((look) => Math.abs((look[at] as number) - middle))));
  // Without a floor, a number that never varies would make any speck infinitely odd.
  function worstOf(look: Float32Array, from: number, to: number, floor: number): number {
    let sum = 0;
    for (let at = from; at < to; at++) {
      const squared = (((look[at] as number) - (usual[at] as number)) / ((spreads[at] as number) + floor)) ** 2;
      sum += squared * squared;
    }
    return sum ** (1 / 4);
  }
  return group.map((look) => worstOf(look, 0, layoutStart, 0.02) + worstOf(look, layoutStart, lookLength, 0.0003));
}

export function groupLooks(looks: Float32Array[]): Grouping {
  if (looks.length === 0) return { groups: [], odd: [] };
  const count = Math.min(mostGroups, Math.ceil(Math.sqrt(looks.length / 5)));
  const groups: number[][] = [];
  const odd: { index: number; ratio: number }[] = [];
  for (const members of membersOf(centresOf(evenly(looks, sampleSize), count), looks)) {
    const oddness = oddnessIn(members.map((index) => looks[index] as Float32Array));
    const usual = median(oddness) || 1;
    const ranked = members
      .map((index, place) => ({ index, ratio: (oddness[place] as number) / usual }))
      .sort((a, b) => a.ratio - b.ratio);
    const isRare = members.length < Math.min(smallestGroup, looks.length / count);
    for (const member of ranked) if (isRare || member.ratio > oddRatio) odd.push(member);
    if (!isRare) groups.push(ranked.filter(({ ratio }) => ratio <= oddRatio).map(({ index }) => index));
  }
  return {
    groups: groups.sort((a, b) => b.length - a.length),
    odd: odd.sort((a, b) => b.ratio - a.ratio).map(({ index }) => index),
  };
}
