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

/** Beyond the samples, as bytes a pixel and bytes a sample. In noise nearly every pixel starts or ends as a region of its own. */
const working: Record<Method, Record<'picture' | 'noise', [number, number]>> = {
  inspection: { picture: [76, 0.5], noise: [76, 0.5] },
  perceptual: { picture: [60, 0.5], noise: [142, 0.5] },
  ward: { picture: [130, 3], noise: [228, 7.5] },
};

/** About how many bytes segmenting an image takes at its peak, the image itself included. */
export function memoryNeeded(
  { width, height, bands }: Shape,
  method: Method,
  bytesPerSample: number,
  isNoise = false,
): number {
  const [perPixel, perSample] = working[method][isNoise ? 'noise' : 'picture'];
  return Math.ceil(width * height * (perPixel + bands * (2 * bytesPerSample + perSample)));
}
