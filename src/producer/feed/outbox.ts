import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import pMap from 'p-map';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Log } from '../../shared/service/log.ts';
import type { JsonFolder } from './files.ts';
import type { OwedMessage, Receiver } from './receivers.ts';

const newAtOnce = 256;
const oldAtOnce = 16;
const restAfterRefusalMs = 250;
const betweenListingsMs = 1000;
// This keeps the listing of a full outbox to a few per cent of a core.
const restMsPerMessage = 0.1;

/**
 * Delivers messages to one receiver, at least once. Each stays in the store until it is confirmed. A new message is
 * sent at once, and rounds through the store send the rest: refused ones, an earlier feed's, and those of a retry.
 */
export class Outbox {
  readonly receiver: Receiver;
  readonly #files: JsonFolder<OwedMessage>;
  readonly #log: Log;
  readonly #sending = new Map<string, Promise<unknown>>();
  readonly #newTurns = pLimit(newAtOnce);
  /** Since when this process has known of each, oldest first. */
  readonly #owed = new Map<string, number>();
  /** Put or struck off since the latest listing began, which may therefore be wrong about them. */
  readonly #changed = new Set<string>();
  /** Those of the owed that were refused, and the latest cause. */
  readonly #refused = new Set<string>();
  #cause = '';
  #isInRound = false;
  #isClosed = false;

  constructor(receiver: Receiver, files: JsonFolder<OwedMessage>, log: Log) {
    this.receiver = receiver;
    this.#files = files;
    this.#log = log;
    void this.#follow();
  }

  get owed(): number {
    return this.#owed.size;
  }

  get owedSince(): number | undefined {
    return this.#owed.values().next().value;
  }

  get problem(): string | undefined {
    if (this.#refused.size === 0) return undefined;
    return `Keeping the messages for ${this.receiver.place}: ${this.#cause}. Owed: ${this.owed}.`;
  }

  /** Resolves once the message is in the store, whatever the receiver does. */
  async put(key: string, message: OwedMessage): Promise<void> {
    await this.#files.put(key, message);
    this.#owe(key);
    this.#changed.add(key);
    if (this.#sending.has(key) || this.#newTurns.pendingCount > 20 * newAtOnce) return;
    const delivery = this.#newTurns(() => this.#deliver(key, message));
    this.#sending.set(key, delivery);
  }

  /** What is not delivered within a moment stays owed, for the next start. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.race([Promise.all(this.#sending.values()), sleep(2000)]);
    this.receiver.close();
  }

  /** Others add and delete messages too, so the store is listed also while a long round goes on. */
  async #follow(): Promise<void> {
    for (; !this.#isClosed; await sleep(betweenListingsMs + restMsPerMessage * this.owed)) {
      this.#changed.clear();
      // An outage of the store shows where it holds up frames.
      const keys = await this.#files.ids().catch(() => undefined);
      if (!keys) continue;
      const listed = new Set(keys);
      for (const key of this.#owed.keys()) if (!listed.has(key) && !this.#changed.has(key)) this.#strikeOff(key);
      for (const key of keys) if (!this.#changed.has(key)) this.#owe(key);
      if (!this.#isInRound) void this.#goRound(keys);
    }
  }

  async #goRound(keys: string[]): Promise<void> {
    this.#isInRound = true;
    await pMap(keys, this.#sendAgain, { concurrency: oldAtOnce });
    this.#isInRound = false;
  }

  #owe(key: string): void {
    if (!this.#owed.has(key)) this.#owed.set(key, Date.now());
  }

  #strikeOff(key: string): void {
    this.#owed.delete(key);
    this.#changed.add(key);
    if (this.#refused.delete(key) && this.#refused.size === 0) {
      this.#log.info({}, `Delivering to ${this.receiver.place} again`);
    }
  }

  readonly #sendAgain = async (key: string): Promise<void> => {
    if (this.#isClosed || this.#sending.has(key) || !this.#owed.has(key)) return;
    const delivery = this.#deliver(key);
    this.#sending.set(key, delivery);
    if (!(await delivery)) await sleep(restAfterRefusalMs);
  };

  async #deliver(key: string, held?: OwedMessage): Promise<boolean> {
    try {
      const message = held ?? (await this.#files.get(key));
      if (!message) return true;
      await this.receiver.send({ ...message, kind: message.kind ?? 'late' });
      await this.#files.delete(key);
      this.#strikeOff(key);
      return true;
    } catch (error) {
      // A message that was given up meanwhile is no problem.
      if (!this.#owed.has(key)) return false;
      const isFirst = this.#refused.size === 0;
      this.#refused.add(key);
      this.#cause = messageOf(error);
      if (isFirst) this.#log.warn({ place: this.receiver.place }, this.problem as string);
      return false;
    } finally {
      this.#sending.delete(key);
    }
  }
}
