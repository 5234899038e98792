// Names do not tell a reference that is late from one that will never come, so the captures before have to.
import { extname } from 'node:path';
import { isEnviHeader } from '../../imaging/naming.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import { nameOf } from '../../shared/storage/address.ts';
import { type SeenCapture, type SeenFile, servesFolder } from './seen.ts';
import type { StillnessOptions } from './stillness.ts';

export type Shade = 'white' | 'dark';

interface Habit {
  shades: Shade[];
  /** One up for each capture that had them, and one down for each that failed for want of them. */
  trust: number;
}

/** From this much trust on, a result without the references would be a wrong one. */
const firmTrust = 3;
/** Bounds how many captures fail when a camera stops writing references for good. */
const mostTrust = 10;
// Nothing tells yet whether this camera writes references after its cubes.
const firstCubeMs = 2000;

/** The shades for which a capture's own references are applied. */
export const shadesUsedBy = ({ ignoreReferences, attachments }: Recipe): Shade[] =>
  ignoreReferences ? [] : (['white', 'dark'] as const).filter((shade) => !attachments[shade]);

export class ExpectedReferences {
  readonly #shades: Shade[];
  readonly #times: StillnessOptions;
  /** By the extension of a capture's main file. */
  readonly #habits = new Map<string, Habit>();

  constructor(shades: Shade[], times: StillnessOptions) {
    this.#shades = shades;
    this.#times = times;
  }

  /** The references of which a new version makes the capture a new frame. */
  ownOf(capture: SeenCapture): SeenFile[] {
    return this.#shades.flatMap((shade) => capture[shade] ?? []).filter((file) => !servesFolder(file));
  }

  /** For how long after its last change the capture waits for those that it lacks. */
  waitMsOf(capture: SeenCapture): number {
    const { settleMs, patienceMs } = this.#times;
    const [{ name, folder }] = capture.files;
    const habit = this.#habits.get(extname(name));
    if ((habit?.shades ?? this.#shades).every((shade) => capture[shade])) return 0;
    const isSpecim = isEnviHeader(name) && nameOf(folder.address) === 'capture';
    if (habit || isSpecim || this.ownOf(capture).length > 0) return patienceMs;
    return isEnviHeader(name) ? Math.min(firstCubeMs, settleMs) : 0;
  }

  /** Learns from a capture that is being taken, and gives the shades for want of which it fails. An old one never does. */
  judge(capture: SeenCapture, isLive: boolean): Shade[] {
    const [{ name }] = capture.files;
    const habit = this.#habits.get(extname(name));
    const lacking = habit?.shades.filter((shade) => !capture[shade]) ?? [];
    if (isLive && habit && habit.trust >= firmTrust && lacking.length > 0) {
      habit.trust--;
      return lacking;
    }
    // A hyperspectral camera gives each capture a folder. Elsewhere a folder's reference says nothing of other folders.
    const counts = (reference: SeenFile) => isEnviHeader(name) || !servesFolder(reference);
    const shades = this.#shades.filter((shade) => capture[shade]?.some(counts));
    const trust = habit?.shades.join() === shades.join() ? Math.min(habit.trust + 1, mostTrust) : 1;
    this.#habits.set(extname(name), { shades, trust });
    return [];
  }
}
