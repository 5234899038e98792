export type ImageErrorCode =
  /** The file is empty, ends early, or lacks its ENVI partner. It may still be being written. */
  | 'truncated'
  /** The file breaks its format's rules. */
  | 'corrupt'
  /** No image, or a kind of image that segline does not read. */
  | 'unsupported'
  /** The file is missing or out of reach. */
  | 'unreadable'
  /** Past the stated limits. */
  | 'too-large'
  /** Files or settings that do not fit each other: a stack, a reference, a mask, `--bands`, `--crop`. */
  | 'mismatch';

/** A fault of the input itself: trying the same bytes again cannot help. */
export class ImageError extends Error {
  override readonly name = 'ImageError';
  readonly code: ImageErrorCode;

  constructor(code: ImageErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export const truncated = (finding: string) => new ImageError('truncated', `${finding}. Is it still being written?`);

export const tooShort = (name: string, size: number, needed: number) =>
  truncated(
    `${name} holds ${size.toLocaleString('en')} bytes, but its header describes ${needed.toLocaleString('en')}`,
  );

export const corrupt = (name: string, cause: string) => new ImageError('corrupt', `${name} is damaged: ${cause}.`);

export const tooLong = (name: string, size: number, needed: number) =>
  corrupt(
    name,
    `it holds ${size.toLocaleString('en')} bytes, but its header describes one image of ${needed.toLocaleString('en')}`,
  );
