// A mask as the lengths of its runs, which alternate between 0 and 1 and begin with 0.

export function runsOf(mask: Uint8Array): number[] {
  const runs: number[] = [];
  for (let at = 0; at < mask.length; ) {
    const next = mask.indexOf(1 - (runs.length % 2), at);
    const end = next < 0 ? mask.length : next;
    runs.push(end - at);
    at = end;
  }
  return runs;
}

export function maskOfRuns(runs: number[], length: number): Uint8Array {
  const mask = new Uint8Array(length);
  let at = 0;
  for (const [place, run] of runs.entries()) mask.fill(place % 2, at, (at += run));
  if (at !== length) throw new RangeError(`The mark has ${at} pixels, but its picture has ${length}.`);
  return mask;
}
