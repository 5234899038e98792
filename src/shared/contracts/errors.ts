/** Wrong usage or settings: the command exits with status 2. */
export class UsageError extends Error {}

export const messageOf = (error: unknown): string =>
  // Node reports a refused connection to a name with several addresses with no message of its own.
  error instanceof Error ? error.message || (codeOf(error) ?? error.name) : String(error);

/** The code that Node and most libraries put on an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** The HTTP status behind an error of the AWS SDK. */
export const statusOf = (error: unknown) =>
  (error as { $metadata?: { httpStatusCode?: number } } | null)?.$metadata?.httpStatusCode;

/** What becomes of one frame, under a code that docs/results.md lists. Other frames go on. */
export class FrameError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** A service is away. It is no fault of the frame, which waits. */
export const outageCode = 'outage';
