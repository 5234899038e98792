import type { ExampleKind } from '../grading/examples.ts';
import type { Frame } from '../shared/contracts/frame.ts';

export interface Size {
  width: number;
  height: number;
}

/** Where one picture shows one class, in whatever form it was saved. */
export interface Mark {
  className: string;
  /** The address of the file that holds it. A JSON or text file may hold other marks too. */
  address: string;
  /** One byte a pixel of the whole picture as a viewer shows it, and 1 on the mark. Throws a `UsageError` if it does not fit. */
  draw(picture: Size): Promise<Uint8Array>;
}

export interface ExampleFile {
  /** Its path from the folder of examples. */
  name: string;
  kind: ExampleKind;
  frame: Frame;
  marks: Mark[];
}
