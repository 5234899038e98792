import type { Method, Shape } from './types.ts';

/** An image or an option that cannot be segmented. Trying again will not help. */
export class SegmentationError extends Error {
  override name = 'SegmentationError';
  readonly code: 'invalid' | 'too-large' | 'no-valid-pixels';

  constructor(code: SegmentationError['code'], message: string) {
    super(message);
    this.code = code;
  }
}

/** All that WebAssembly can address. */
export const memoryLimit = 2 ** 32;

/** Beyond the samples, for a photograph. */
const working: Record<Method, { perPixel: number; perSample: number }> = {
  inspection: { perPixel: 76, perSample: 0.5 },
  perceptual: { perPixel: 60, perSample: 0.5 },
  ward: { perPixel: 130, perSample: 3 },
};

/** About how many bytes segmenting an image takes at its peak, the image itself included. */
export function memoryNeeded({ width, height, bands }: Shape, method: Method, bytesPerSample: number): number {
  const { perPixel, perSample } = working[method];
  return Math.ceil(width * height * (perPixel + bands * (2 * bytesPerSample + perSample)));
}
