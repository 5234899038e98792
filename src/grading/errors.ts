export type GradingErrorCode =
  /** The examples are too few, or do not fit each other. */
  | 'examples'
  /** The model is damaged, or too new. */
  | 'model'
  /** The grades, or another option, are wrong. */
  | 'invalid'
  /** The frame is not of the kind that the model was taught on. */
  | 'mismatch';

export class GradingError extends Error {
  override readonly name = 'GradingError';
  readonly code: GradingErrorCode;

  constructor(code: GradingErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
