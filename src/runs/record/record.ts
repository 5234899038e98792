// The format of a run's record: chunks of JSON Lines that are never rewritten, in folders by the hour and minute.
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outcome } from '../../shared/contracts/result.ts';

/** Each chunk's first line is `{"version": 1}`. */
export const recordVersion = 1;

export interface RecordLine {
  listed?: Frame;
  /** With `listed`: which of the run's `inputs` it came from. */
  listing?: string;
  /** With `listed`: a feed took it as it came, so it keeps its place before any archive's. */
  isLive?: boolean;
  /** One of the run's `inputs` has been listed to its end. */
  listedAll?: string;
  outcome?: Outcome;
  /** The id of a frame whose outcome no longer stands, as it is to be done again. */
  reopened?: string;
}

export const recordFolder = (run: string) => `${run}/record`;

/** The start of the key of a chunk that is written at `time`, such as `RUN/record/2027-01-02T09/41/14.123`. */
export function chunkPrefix(run: string, time: number): string {
  return `${recordFolder(run)}/${new Date(time).toISOString().slice(0, -1).replaceAll(':', '/')}`;
}
