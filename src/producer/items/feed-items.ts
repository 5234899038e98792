// A feed's items and their messages. What is being followed is saved twice a second, and a frame's outcome is recorded
// only after that. So after a kill the feed takes up just the frames that the saved state lacks, and they give the same items.
import { linesWith } from '../../runs/items/read-items.ts';
import type { Run } from '../../runs/record/run-file.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outcome } from '../../shared/contracts/result.ts';
import type { Log } from '../../shared/service/log.ts';
import { numberOf } from '../../tracking/numbering.ts';
import { rulesIn } from '../../tracking/tracker.ts';
import type { Item } from '../../tracking/types.ts';
import { feedFile, type Kind } from '../feed/files.ts';
import type { Lifecycle } from '../lifecycle.ts';
import { arrivalOf, waitsMs } from './capture-order.ts';
import { RunRules } from './rules.ts';
import { type Entry, newStretch, Stretch, type StretchOptions, type StretchState } from './stretch.ts';

export interface ItemMessage extends Item {
  version: number;
  type: 'item';
  run: string;
  line: string;
  kind: Kind;
}

export interface FeedItemsOptions {
  run: Run;
  folder: string;
  line: string;
  outboxes: { put(key: string, message: ItemMessage): Promise<void> }[];
  lifecycle: Pick<Lifecycle, 'record' | 'patiently'>;
  log: Log;
  onItem?: (item: Item) => void;
}

/** An item that may not be in the record yet. Without a kind, no receiver is told of it. */
interface Owed {
  item: Item;
  kind?: Kind;
}

interface Saved {
  /** An item that this state has yet to give, or owes, can be in the record from this time on. */
  at: number;
  /** Oldest first. There are several only while a long catch-up goes on beside the live frames. */
  stretches: StretchState[];
  owed: Owed[];
  /** The ids of the latest frames that are in this state, whose outcomes the record may lack. */
  joined: string[];
}

interface UnderWay {
  setOutcome(outcome: Outcome | undefined): void;
  leave: () => void;
  isSaved: Promise<boolean>;
  setSaved: (isSaved: boolean) => void;
}

const messageVersion = 1;
const saveEveryMs = 500;
const recordedWithinMs = 200;
const rememberedFrames = 500;
/** Live items wait for a catch-up of at most so many frames, which must be found within this time. */
const [mostOldFrames, mostCatchUpMs] = [300, 10_000];

export class FeedItems {
  readonly #options: FeedItemsOptions;
  readonly #stretchOptions: StretchOptions;
  readonly #file: ReturnType<typeof feedFile<Saved>>;
  readonly #stretches: Stretch[] = [];
  readonly #underWay = new Map<string, UnderWay>();
  readonly #owed = new Map<Owed, 'telling' | 'appended'>();
  readonly #tellings = new Set<Promise<void>>();
  readonly #startedAt = { date: new Date().toISOString(), clock: performance.now() };
  /** Items that the record got after the state was last saved. They come again. */
  readonly #recorded = new Set<string>();
  #joined: string[] = [];
  #unsaved: string[] = [];
  #isChanged = false;
  #recordedSince = 0;
  #saving: Promise<void> = Promise.resolve();
  #timer?: NodeJS.Timeout;
  /** Once the feed has caught up: when it last found a frame from before its start. */
  #caughtUpAt?: number;
  #isStopped = false;

  /** Takes up what an earlier feed of this folder was following. */
  static async open(options: FeedItemsOptions): Promise<FeedItems> {
    const items = new FeedItems(options);
    await items.#recover();
    return items;
  }

  private constructor(options: FeedItemsOptions) {
    const { run, folder, log, lifecycle } = options;
    this.#options = options;
    this.#file = feedFile<Saved>(run, 'items', folder);
    this.#stretchOptions = {
      run,
      patiently: lifecycle.patiently,
      rules: new RunRules(run, lifecycle.patiently),
      catchesUpUntil: () =>
        Math.min((this.#caughtUpAt ?? Infinity) + waitsMs.gap, this.#startedAt.clock + mostCatchUpMs),
      onJoined: (entry, items, isGuessed) => this.#onJoined(entry, items, isGuessed),
      onLate: ({ frame, onOrdered }) => {
        log.warn({ frame: frame.id, input: frame.input }, 'A frame came after later ones, and is in no item');
        onOrdered(frame);
        this.#release(frame.id, true);
      },
      onError: (error) => {
        if (!this.#isStopped) log.error({}, `Following the items: ${messageOf(error)}`);
      },
    };
  }

  /**
   * Call it for each frame that has no outcome in the record, in any order, before the frame is listed. It gives the frame
   * to list and judge, for which a strip must wait its turn. It gives nothing once the feed stops.
   */
  async taken(frame: Frame, kind: Kind): Promise<Frame | undefined> {
    if (this.#isStopped) return undefined;
    if (kind === 'late' || this.#underWay.has(frame.id) || this.#joined.includes(frame.id)) return frame;
    const underWay = {} as UnderWay;
    underWay.isSaved = new Promise((resolve) => (underWay.setSaved = resolve));
    let onOrdered: (frame?: Frame) => void = () => {};
    const ordered = new Promise<Frame | undefined>((resolve) => (onOrdered = resolve));
    const outcome = new Promise<Outcome | undefined>((resolve, reject) => {
      underWay.setOutcome = resolve;
      underWay.leave = () => {
        onOrdered();
        reject(new Error('The feed is stopping.'));
      };
    });
    outcome.catch(() => {});
    this.#underWay.set(frame.id, underWay);
    const isNew = kind === 'live' && frame.receivedAt >= this.#startedAt.date;
    if (!isNew && this.#caughtUpAt) this.#caughtUpAt = performance.now();
    const stretch =
      this.#stretches.findLast(({ state }) => isNew || state.from <= arrivalOf(frame)) ?? this.#stretches[0];
    stretch?.add({ frame, number: numberOf(frame), kind, isNew, takenAt: performance.now(), onOrdered, outcome });
    this.#letLiveFramesPass();
    return this.#options.run.recipe.strips ? ordered : frame;
  }

  /**
   * Call it as soon as a frame has its outcome, or without one for a frame that is given up. It resolves with whether
   * the outcome may be recorded, which can take as long as the frames before it do.
   */
  async ended(frame: Frame, outcome?: Outcome): Promise<boolean> {
    const underWay = this.#underWay.get(frame.id);
    underWay?.setOutcome(outcome);
    return underWay?.isSaved ?? !this.#isStopped;
  }

  /** The feed has found all the frames from before its start. */
  caughtUp(): void {
    this.#caughtUpAt = performance.now();
  }

  /** Call it once no more outcomes will come. The items that are in view are kept for the next start. */
  async close(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    for (const { leave } of this.#underWay.values()) leave();
    await Promise.allSettled(this.#stretches.map((stretch) => stretch.stop()));
    await Promise.all(this.#tellings);
    await this.#save().catch(() => {});
    for (const { setSaved } of this.#underWay.values()) setSaved(false);
  }

  async #recover(): Promise<void> {
    const { run, lifecycle } = this.#options;
    const found = await lifecycle.patiently(this.#file.get);
    const saved = found ?? { at: Date.now(), stretches: [newStretch(0)], owed: [], joined: [] };
    await lifecycle.patiently(async () => {
      for await (const lines of found ? linesWith(run, ['item'], saved.at) : []) {
        for (const { item } of lines) if (item) this.#recorded.add(item.item);
      }
    });
    const switches = saved.stretches.flatMap(({ joiner }) => (joiner ? rulesIn(joiner.tracker) : []));
    for (const number of new Set(switches)) await this.#stretchOptions.rules.load(number);
    this.#stretches.push(...saved.stretches.map((state) => new Stretch(this.#stretchOptions, state)));
    this.#joined = saved.joined;
    this.#recordedSince = saved.at;
    for (const owed of saved.owed) this.#tell(owed);
    this.#isChanged = !found;
    await this.#save();
    this.#timer = setTimeout(this.#tick, saveEveryMs);
  }

  /** Catching up can take hours, which a sorter cannot wait. So live frames then begin a stretch of their own. */
  #letLiveFramesPass(): void {
    const last = this.#stretches.at(-1) as Stretch;
    const isSlow = this.#caughtUpAt === undefined && performance.now() > this.#startedAt.clock + mostCatchUpMs;
    if (last.hasOrderedNew || last.oldCount <= (isSlow ? 0 : mostOldFrames)) return;
    const live = last.waiting.filter(({ isNew }) => isNew);
    if (live.length === 0) return;
    last.waiting = last.waiting.filter(({ isNew }) => !isNew);
    const from = live.reduce((first, { frame }) => Math.min(first, arrivalOf(frame)), Infinity);
    const stretch = new Stretch({ ...this.#stretchOptions, catchesUpUntil: () => 0 }, newStretch(from));
    this.#stretches.push(stretch);
    for (const entry of live) stretch.add(entry);
  }

  readonly #tick = (): void => {
    this.#letLiveFramesPass();
    const [first, second] = this.#stretches as [Stretch, Stretch?];
    if (second && this.#hasCaughtUp(first)) {
      this.#stretches.shift();
      for (const item of first.finish()) this.#tell({ item, kind: first.state.isSilent ? undefined : 'archive' });
      this.#isChanged = true;
    }
    const again = () => this.#isStopped || (this.#timer = setTimeout(this.#tick, saveEveryMs));
    void this.#save().catch(this.#stretchOptions.onError).then(again);
  };

  #hasCaughtUp = ({ oldCount }: Stretch) =>
    oldCount === 0 && performance.now() > (this.#caughtUpAt ?? Infinity) + mostCatchUpMs;

  async #onJoined({ frame, kind }: Entry, items: Item[], isGuessed: boolean): Promise<void> {
    this.#unsaved.push(frame.id);
    this.#isChanged = true;
    const owed = items.map((item) => ({ item, kind: frame.isSilent ? undefined : kind }));
    for (const one of owed) this.#owed.set(one, 'telling');
    if (isGuessed) await this.#save();
    for (const one of owed) this.#tell(one);
  }

  #tell(owed: Owed): void {
    const { run, line, outboxes, lifecycle, onItem } = this.#options;
    const { item, kind } = owed;
    if (this.#recorded.delete(item.item)) return void this.#owed.delete(owed);
    this.#owed.set(owed, 'telling');
    const key = `${Date.parse(item.position.time)}-${item.item}`;
    const heading = { version: messageVersion, type: 'item', run: run.name, line } as const;
    const put = () => Promise.all(kind ? outboxes.map((outbox) => outbox.put(key, { ...heading, kind, ...item })) : []);
    const record = () => {
      lifecycle.record.append({ item }, recordedWithinMs);
      this.#owed.set(owed, 'appended');
      this.#isChanged = true;
      onItem?.(item);
    };
    const telling: Promise<void> = lifecycle.patiently(put).then(record, this.#stretchOptions.onError);
    this.#tellings.add(telling);
    void telling.then(() => this.#tellings.delete(telling));
  }

  #save(): Promise<void> {
    const { record, patiently } = this.#options.lifecycle;
    const save = async () => {
      if (!this.#isChanged) return;
      const appended = [...this.#owed].filter(([, step]) => step === 'appended');
      if (appended.length > 0) await record.flush();
      for (const [owed] of appended) this.#owed.delete(owed);
      const ids = await patiently(() => this.#write());
      this.#joined = [...this.#joined, ...ids].slice(-rememberedFrames);
      this.#unsaved.splice(0, ids.length);
      for (const id of ids) this.#release(id, true);
    };
    return (this.#saving = this.#saving.then(save, save));
  }

  /** Gives the ids of the frames that the state has gained. */
  async #write(): Promise<string[]> {
    const ids = [...this.#unsaved];
    // The items that an earlier feed recorded must be found again, should this one be killed before they have come.
    if (this.#stretches.every(this.#hasCaughtUp)) this.#recordedSince = Date.now();
    this.#isChanged = [...this.#owed.values()].includes('appended');
    await this.#file.put({
      at: this.#recordedSince,
      stretches: this.#stretches.map(({ state }) => state),
      owed: [...this.#owed.keys()],
      joined: [...this.#joined, ...ids].slice(-rememberedFrames),
    });
    return ids;
  }

  #release(id: string, isSaved: boolean): void {
    this.#underWay.get(id)?.setSaved(isSaved);
    this.#underWay.delete(id);
  }
}
