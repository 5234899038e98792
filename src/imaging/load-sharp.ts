// sharp takes as long to load as dozens of small frames take to segment, and most frames need none of it.
import type sharp from 'sharp';

let loading: Promise<typeof sharp> | undefined;
let isFrugal = false;

/** For a process that has one core to itself and meets no image twice. */
export function keepSharpFrugal(): void {
  isFrugal = true;
}

export function loadSharp(): Promise<typeof sharp> {
  loading ??= import('sharp').then(({ default: loaded }) => {
    if (isFrugal) {
      loaded.concurrency(1);
      loaded.cache(false);
    }
    return loaded;
  });
  return loading;
}
