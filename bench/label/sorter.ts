// A made-up user, who knows the truth of a picture only while the page shows it, and counts each click and key.
import type { Page } from 'playwright-core';
import { openSheet, settled, tilesInView } from '../../test/support/labelling.ts';

export type Kind = 'sound' | 'faulty' | 'empty';

const budget = 40;
/** What a first model is given. It also leaves sound pictures to measure on. */
const enough = { empty: 60, sound: 80, faulty: 20 };
/** Opening the suggestions, labelling some of them, and teaching twice. */
const keptForLater = 10;

export class Sorter {
  actions = 0;
  readonly labelled = { sound: 0, faulty: 0, empty: 0 };
  readonly #page: Page;
  readonly #truthOf: (name: string) => Kind | undefined;

  /** A picture with no truth is left without a label. */
  constructor(page: Page, truthOf: (name: string) => Kind | undefined) {
    this.#page = page;
    this.#truthOf = truthOf;
  }

  /** Takes one screen from each group whose covers show a kind that is still wanted, and then the page's suggestions. */
  async sort(): Promise<void> {
    await settled(this.#page);
    const groups = await this.#page.$$eval('nav a', (links) =>
      links.map((link) => ({
        title: link.querySelector('b').textContent,
        covers: [...link.querySelectorAll<HTMLElement>('.thumbnail')].map(({ title }) => title),
      })),
    );
    for (const kind of ['empty', 'sound', 'faulty'] as const) {
      for (const { title } of groups.filter(({ covers }) => covers.every((name) => this.#truthOf(name) === kind))) {
        if (this.labelled[kind] >= enough[kind] || this.actions + 4 > budget - keptForLater) break;
        await this.#open(title);
        await this.#labelInView(kind, budget - keptForLater);
      }
    }
    await this.#teach();
    await this.#open('Would help most');
    // Sound pictures that the model doubts teach it most.
    if (await this.#labelInView('sound', budget - 1)) await this.#teach();
  }

  /** Selects the pictures of this kind by the gestures that take the most of them within `limit`. Says whether it did. */
  async #labelInView(kind: Kind, limit: number): Promise<boolean> {
    const tiles = (await tilesInView(this.#page)).filter(({ label }) => !label);
    const isWanted = tiles.map(({ name }) => this.#truthOf(name) === kind);
    const [wanted, others] = [true, false].map((is) => tiles.filter((_, place) => isWanted[place] === is));
    const clicks = limit - this.actions - 1;
    const isByAll = others.length < Math.min(wanted.length, clicks);
    const clicked = isByAll ? others : wanted.slice(-Math.min(clicks, 8));
    if (wanted.length === 0 || clicks < 1) return false;
    if (isByAll) await this.#press('a');
    for (const { x, y } of clicked) await this.#page.mouse.click(x, y);
    this.actions += clicked.length;
    await this.#press(kind[0]);
    this.labelled[kind] += isByAll ? wanted.length : clicked.length;
    return true;
  }

  async #open(title: string): Promise<void> {
    this.actions++;
    await openSheet(this.#page, title);
  }

  async #press(key: string): Promise<void> {
    this.actions++;
    await this.#page.keyboard.press(key);
  }

  async #teach(): Promise<void> {
    await this.#press('t');
    await settled(this.#page);
    const [refusal] = await this.#page.getByRole('alert').allTextContents();
    if (refusal) throw new Error(refusal);
  }
}
