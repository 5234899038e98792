// A caller in plain JavaScript has no types to stop it, so the library checks what it is given before any work.
import type * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import type { Image } from '../imaging/image.ts';
import { SegmentationError } from '../segmentation/index.ts';
import { checkImage } from '../segmentation/samples.ts';
import { messageOf } from '../shared/contracts/errors.ts';

/** Gives the parsed options, or throws what `refusal` makes of their problems. */
export function checkOptions<Schema extends z.ZodMiniType>(
  schema: Schema,
  given: unknown,
  refusal: (problems: string) => Error,
): z.output<Schema> {
  const { data, error } = schema.safeParse(given, { error: english().localeError });
  if (!error) return data;
  throw refusal(error.issues.map(({ path, message }) => [...path, message].join(': ')).join('\n'));
}

/** Names the usual things that are given in an image's place. */
function mistakeIn(given: unknown): string | undefined {
  if (typeof given === 'string') return `is the text ${JSON.stringify(given)}. Read the file with readImage first.`;
  if (given instanceof Promise) return 'is a promise. Await it first.';
  if (ArrayBuffer.isView(given))
    return "is bytes alone. Read a file's bytes with readImage, or give samples as { width, height, bands, data }.";
  if (typeof given !== 'object' || !given) return `is ${String(given)}, but must be an image.`;
  return undefined;
}

/** Cropping would take what it needs from data of the wrong length, so an RGBA buffer would be judged as scrambled RGB. */
export function requireImage(given: Image, name = 'The image'): void {
  const mistake = mistakeIn(given);
  if (mistake) throw new SegmentationError('invalid', `${name} ${mistake}`);
  try {
    checkImage(given, undefined);
  } catch (error) {
    throw new SegmentationError('invalid', `${name} cannot be used. ${messageOf(error)}`);
  }
}

/** For the options that hold an image, and may be left out. */
export function requireImages(options: Record<string, Image | undefined>): void {
  for (const [name, image] of Object.entries(options)) if (image !== undefined) requireImage(image, `\`${name}\``);
}
