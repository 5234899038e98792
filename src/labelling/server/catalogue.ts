// Every picture of the source and of the examples, once. None of it is stored: it is read again at each start.
import { HTTPException } from 'hono/http-exception';
import pMap from 'p-map';
import type { Copy } from '../../examples/write.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Groups, Picture, State } from '../api.ts';
import { lookLength } from '../looks/describe.ts';
import type { Order } from '../tasks/order.ts';
import type { SourceFrame } from './source.ts';
import type { Workers } from './workers.ts';

export interface Entry extends Omit<Picture, 'kind' | 'marks' | 'isInSource'> {
  original?: Frame;
  copies: Copy[];
  /** Only pictures of the source have one, and so a group. */
  look?: Float32Array;
  revision: number;
}

const fewestToGroup = 12;
/** While frames are being read, they are grouped again each time that there are this many times as many. */
const regroupRatio = 4;
const reasonsShown = 20;

export const kindOf = ({ copies }: Entry) => copies.find((copy) => copy.kind)?.kind;

function pictureOf(entry: Entry): Picture {
  const { id, name, before, judged, heldOut, copies } = entry;
  const marks = [...new Set(copies.flatMap((copy) => copy.marks.map(({ className }) => className)))];
  const isTwoKinds = new Set(copies.flatMap(({ kind }) => kind ?? [])).size > 1;
  const doubt = isTwoKinds ? `The same picture is ${copies.map((copy) => copy.name).join(' and ')}.` : entry.doubt;
  return { id, name, kind: kindOf(entry), isInSource: Boolean(entry.original), marks, before, judged, heldOut, doubt };
}

export class Catalogue {
  readonly entries = new Map<string, Entry>();
  readonly workers: Workers;
  /** What each task is told besides its frame. */
  readonly setup: Omit<Order, 'frame'>;
  #revision = 0;
  #unread?: number;
  /** Why each could not be read, by its address. */
  readonly #unreadable = new Map<string, string>();
  /** The picture that each example is, by its frame's id. */
  readonly #ids = new Map<string, string>();
  #described = 0;
  #grouped = { count: 0, revision: 0, groups: { groups: [], odd: [] } as Groups };
  #grouping = Promise.resolve();

  constructor(workers: Workers, setup: Omit<Order, 'frame'>) {
    this.workers = workers;
    this.setup = setup;
  }

  require(id = ''): Entry {
    const entry = this.entries.get(id);
    if (!entry) throw new HTTPException(404, { message: `There is no picture ${id}.` });
    return entry;
  }

  update(entry: Entry, news: Partial<Entry>): void {
    Object.assign(entry, news, { revision: ++this.#revision });
  }

  /** A copy may be moved while the task waits, and an original may be deleted, so the task may be tried on both. */
  async withOrder<Value>(entry: Entry, task: (order: Order) => Promise<Value>): Promise<Value> {
    const first = entry.original ?? entry.copies[0]?.frame;
    if (!first) throw new HTTPException(404, { message: `${entry.name} is no longer among the examples.` });
    return task({ ...this.setup, frame: first }).catch((error: unknown) => {
      const frame = entry.copies[0]?.frame;
      if (!frame || frame.id === first.id) throw error;
      return task({ ...this.setup, frame });
    });
  }

  /** Enough at once to keep the processes busy, and few enough that the page's own requests go first. */
  async inTurn<Item>(items: Item[], task: (item: Item) => Promise<unknown>): Promise<void> {
    await pMap(items, task, { concurrency: 2 * this.workers.size });
  }

  async read(frames: SourceFrame[], examplesRead: Promise<void>): Promise<void> {
    let unread = (this.#unread = frames.length);
    await this.inTurn(frames, async ({ frame, before }) => {
      try {
        const { id, look } = await this.workers.run('describe', { ...this.setup, frame });
        const entry = this.#entryOf(id, frame);
        if (!entry.look) this.#described++;
        this.update(entry, { look, ...(!entry.original && { name: frame.name, original: frame, before }) });
        if (this.#described >= Math.max(fewestToGroup, regroupRatio * this.#grouped.count)) void this.#regroup();
      } catch (error) {
        this.#unreadable.set(frame.input, messageOf(error));
      }
      this.#unread = --unread;
    });
    await Promise.all([this.#regroup(), examplesRead]);
    this.#unread = undefined;
  }

  /** Takes all that the folder of examples holds now. */
  async setCopies(copies: Copy[]): Promise<void> {
    await this.inTurn(
      copies.filter(({ frame }) => !this.#ids.has(frame.id)),
      ({ frame }) =>
        this.workers.run('identify', { ...this.setup, frame }, { urgent: true }).then(
          (id) => this.#ids.set(frame.id, id),
          (error: unknown) => this.#unreadable.set(frame.input, messageOf(error)),
        ),
    );
    const byEntry = new Map<Entry, Copy[]>();
    for (const copy of copies) {
      const id = this.#ids.get(copy.frame.id);
      const entry = id && this.#entryOf(id, copy.frame);
      if (entry) byEntry.set(entry, [...(byEntry.get(entry) ?? []), copy]);
    }
    const placesOf = (some: Copy[]) =>
      some.map(({ frame, marks }) => [frame.id, ...marks.map(({ address }) => address)]).join();
    for (const entry of this.entries.values()) {
      const now = byEntry.get(entry) ?? [];
      if (placesOf(now) !== placesOf(entry.copies))
        this.update(entry, { copies: now, doubt: undefined, heldOut: undefined });
    }
  }

  changesSince(revision: number): Pick<State, 'revision' | 'pictures' | 'groups' | 'unread' | 'unreadable'> {
    const changed = [...this.entries.values()].filter((entry) => entry.revision > revision);
    return {
      revision: this.#revision,
      pictures: changed.map(pictureOf),
      groups: this.#grouped.revision > revision ? this.#grouped.groups : undefined,
      unread: this.#unread,
      unreadable: { count: this.#unreadable.size, reasons: [...this.#unreadable.values()].slice(0, reasonsShown) },
    };
  }

  #entryOf(id: string, { name }: Frame): Entry {
    const entry = this.entries.get(id) ?? { id, name, copies: [], revision: 0 };
    this.entries.set(id, entry);
    return entry;
  }

  #regroup(): Promise<void> {
    if (this.#grouped.count === this.#described) return this.#grouping;
    this.#grouped.count = this.#described;
    // The order in which processes finish must not change the groups.
    const entries = [...this.entries.values()].filter(({ look }) => look).sort((a, b) => (a.id < b.id ? -1 : 1));
    const looks = new Float32Array(entries.length * lookLength);
    entries.forEach(({ look = [] }, place) => looks.set(look, place * lookLength));
    const idsOf = (places: number[]) => places.map((place) => (entries[place] as Entry).id);
    this.#grouping = this.#grouping
      .then(() => this.workers.run('group', looks, { urgent: true }))
      .then(({ groups, odd }) => {
        this.#grouped.groups = { groups: groups.map(idsOf), odd: idsOf(odd) };
        this.#grouped.revision = ++this.#revision;
      })
      // The pictures can still be labelled, as those that are in no group.
      .catch(() => {});
    return this.#grouping;
  }
}
