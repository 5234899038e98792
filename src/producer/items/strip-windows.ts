// Chooses the strips that are judged, and the earlier ones that each is joined to. The joined pictures are two items
// long and overlap by half, so every item lies whole in one of them.
import type { Frame } from '../../shared/contracts/frame.ts';
import { captureFiles } from '../../shared/storage/file-sets.ts';
import type { JoinerOptions } from './joiner.ts';

/** It is never changed, so that a feed can keep the one that goes with each frame. */
export interface StripWindow {
  /** The latest strips, with `null` for each that never came. */
  strips: NonNullable<Frame['earlierStrips']>;
  unjudgedCount: number;
  /** A strip's length, in the input's own pixels after any crop and bin. */
  length?: number;
}

export const noStrips: StripWindow = { strips: [], unjudgedCount: 0 };

/** How much longer an item may be than the examples' large ones. */
const margin = 1.4;

async function lengthOf({ run, rules }: JoinerOptions, frame: Frame): Promise<number | undefined> {
  const { measureStrip } = await import('../../pipeline/strips.ts');
  const { image } = captureFiles(frame, { store: run.store.address, run: run.name });
  // A strip that cannot be read fails in its worker, and the next is measured.
  return measureStrip(image, (await rules.load(frame.switch)).recipe).catch(() => undefined);
}

/** Gives the window after this strip, and the strip's `earlierStrips` if it is to be judged. */
export async function addStrip(
  options: JoinerOptions,
  window: StripWindow,
  frame: Frame,
  steps: number,
  isLast = false,
) {
  const length = window.length ?? (await lengthOf(options, frame));
  const { longest } = await options.rules.load(frame.switch);
  const perItem = length ? Math.ceil((margin * longest) / length) : 1;
  const missing = Array.from({ length: Math.min(steps - 1, 2 * perItem) }, () => null);
  const unjudgedCount = window.unjudgedCount + missing.length + 1;
  const isJudged = !frame.fault && (frame.earlierStrips !== undefined || unjudgedCount >= perItem || isLast);
  const strips = [...window.strips, ...missing].slice(1 - perItem - Math.min(unjudgedCount, 3 * perItem));
  const { name, files, white, dark, posted } = frame;
  const own = frame.fault ? null : { name, files, white, dark, posted };
  return {
    window: { strips: [...strips, own], unjudgedCount: isJudged ? 0 : unjudgedCount, length },
    earlierStrips: frame.earlierStrips ?? (isJudged ? strips : undefined),
  };
}
