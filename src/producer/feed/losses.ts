// Frames whose files went before they were taken.
import type { Frame } from '../../shared/contracts/frame.ts';
import { addressOf, keepRecent, type SeenFile } from './seen.ts';

const rememberedFiles = 10_000;

/** Reports each after a wait, unless it turns out meanwhile that its file was only renamed. */
export class Losses {
  readonly #waitMs: number;
  readonly #report: (frame: Frame) => void;
  /** By a file's identity. */
  readonly #lastAddresses = new Map<number, string>();
  readonly #pending = new Set<() => void>();

  constructor(waitMs: number, report: (frame: Frame) => void) {
    this.#waitMs = waitMs;
    this.#report = report;
  }

  onSeen(file: SeenFile): void {
    keepRecent(this.#lastAddresses, rememberedFiles, file.identity, addressOf(file));
  }

  add(file: SeenFile, frame: Frame): void {
    const settle = () => {
      const isRenamed = (this.#lastAddresses.get(file.identity) ?? addressOf(file)) !== addressOf(file);
      if (this.#pending.delete(settle) && !isRenamed) this.#report(frame);
    };
    this.#pending.add(settle);
    setTimeout(settle, this.#waitMs);
  }

  /** Waits no longer. */
  flush(): void {
    for (const settle of this.#pending) settle();
  }
}
