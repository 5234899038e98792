import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/contracts/errors.ts';
import { hashOf } from '../../shared/contracts/frame.ts';
import type { Log } from '../../shared/service/log.ts';
import { backOff } from '../../shared/service/outage.ts';
import type { Shelf } from './files.ts';
import type { Message } from './message.ts';
import type { Receiver } from './receivers.ts';

const heldInMemory = 5000;
const sentAtOnce = 16;

/** Delivers messages to one receiver, at least once. Each stays in the store until it is confirmed. */
export class Outbox {
  readonly receiver: Receiver;
  /** The last attempts all failed. */
  #isFailing = false;
  readonly #shelf: Shelf<Message>;
  readonly #log: Log;
  /** By key, with the message where it need not be read from the store. */
  readonly #owed = new Map<string, Message | undefined>();
  #hasMoreInStore = true;
  #isClosed = false;
  #delivering?: Promise<void>;
  #rest?: AbortController;

  constructor(receiver: Receiver, shelf: Shelf<Message>, log: Log) {
    this.receiver = receiver;
    this.#shelf = shelf;
    this.#log = log;
    this.#wake();
  }

  /** Up to the most that it holds in memory. */
  get owed(): number {
    return this.#owed.size;
  }

  /** Resolves once the message is in the store, whatever the receiver does. */
  async owe(message: Message): Promise<void> {
    // A feed that was killed before it recorded the outcome owes the same message again, under the same key.
    const key = `${Date.parse(message.receivedAt)}-${message.id}-${hashOf(message, 8)}`;
    await this.#shelf.put(key, message);
    if (this.#owed.size < heldInMemory) this.#owed.set(key, message);
    else this.#hasMoreInStore = true;
    // With so few owed, the receiver may be refusing only those, and this one must not wait behind them.
    if (this.#owed.size <= sentAtOnce) this.#rest?.abort();
    this.#wake();
  }

  /** What is not delivered within a moment stays owed, for the next start. */
  async close(): Promise<void> {
    if (!this.#isFailing) await Promise.race([this.#delivering, sleep(2000)]);
    this.#isClosed = true;
    this.receiver.close();
  }

  #wake(): void {
    this.#delivering ??= this.#deliverAll();
  }

  async #deliverAll(): Promise<void> {
    const { place } = this.receiver;
    let failures = 0;
    do {
      const { signal } = (this.#rest = new AbortController());
      const error = await this.#deliverSome().catch((storeError: unknown) => storeError);
      if (error && !this.#isFailing)
        this.#log.warn({ place }, `Keeping the messages for ${place}: ${messageOf(error)}`);
      if (!error && this.#isFailing) this.#log.info({ place }, `${place} is back`);
      this.#isFailing = Boolean(error);
      failures = error ? failures + 1 : 0;
      if (error) await backOff(failures, signal);
    } while (!this.#isClosed && (this.#owed.size > 0 || this.#hasMoreInStore));
    this.#delivering = undefined;
  }

  /** Gives the error if none got through. One that is refused goes to the back, so that it holds up no other. */
  async #deliverSome(): Promise<unknown> {
    if (this.#hasMoreInStore && this.#owed.size < heldInMemory / 2) await this.#refill();
    const attempts = await Promise.allSettled([...this.#owed].slice(0, sentAtOnce).map(this.#deliver));
    return attempts.every((attempt) => attempt.status === 'rejected') ? attempts[0]?.reason : undefined;
  }

  readonly #deliver = async ([key, held]: [string, Message | undefined]): Promise<void> => {
    try {
      const message = held ?? (await this.#shelf.get(key));
      if (message) await this.receiver.send(message);
      await this.#shelf.delete(key);
      this.#owed.delete(key);
    } catch (error) {
      this.#owed.delete(key);
      this.#owed.set(key, held);
      throw error;
    }
  };

  async #refill(): Promise<void> {
    this.#hasMoreInStore = false;
    const keys = await this.#shelf.ids(heldInMemory).catch((error: unknown) => {
      this.#hasMoreInStore = true;
      throw error;
    });
    this.#hasMoreInStore ||= keys.length === heldInMemory;
    for (const key of keys.sort()) if (!this.#owed.has(key)) this.#owed.set(key, undefined);
  }
}
