import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import pMap from 'p-map';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Log } from '../../shared/service/log.ts';
import type { JsonFolder } from './files.ts';
import type { Message } from './message.ts';
import type { Receiver } from './receivers.ts';

const newAtOnce = 256;
const oldAtOnce = 16;
const restAfterRefusalMs = 250;
const betweenRoundsMs = 1000;

/**
 * Delivers messages to one receiver, at least once. Each stays in the store until it is confirmed. A new message is
 * sent at once, and rounds through the store send the rest: refused ones, an earlier feed's, and those of a retry.
 */
export class Outbox {
  readonly receiver: Receiver;
  owed = 0;
  readonly #files: JsonFolder<Message>;
  readonly #log: Log;
  readonly #sending = new Map<string, Promise<unknown>>();
  readonly #newTurns = pLimit(newAtOnce);
  /** The latest refusal, for as long as that message is owed. */
  #refusal?: { key: string; cause: string };
  #isClosed = false;

  constructor(receiver: Receiver, files: JsonFolder<Message>, log: Log) {
    this.receiver = receiver;
    this.#files = files;
    this.#log = log;
    void this.#goRound();
  }

  get problem(): string | undefined {
    const { place } = this.receiver;
    return this.#refusal && `Keeping the messages for ${place}: ${this.#refusal.cause}. Owed: ${this.owed}.`;
  }

  /** Resolves once the message is in the store, whatever the receiver does. */
  async put(key: string, message: Message): Promise<void> {
    await this.#files.put(key, message);
    this.owed++;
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

  async #goRound(): Promise<void> {
    for (; !this.#isClosed; await sleep(betweenRoundsMs)) {
      // An outage of the store shows where it holds up frames.
      const keys = await this.#files.ids().catch(() => undefined);
      if (!keys) continue;
      this.owed = keys.length;
      if (this.#refusal && !keys.includes(this.#refusal.key)) {
        this.#refusal = undefined;
        this.#log.info({}, `Delivering to ${this.receiver.place} again`);
      }
      await pMap(keys, this.#sendAgain, { concurrency: oldAtOnce });
    }
  }

  readonly #sendAgain = async (key: string): Promise<void> => {
    if (this.#isClosed || this.#sending.has(key)) return;
    const delivery = this.#deliver(key);
    this.#sending.set(key, delivery);
    if (!(await delivery)) await sleep(restAfterRefusalMs);
  };

  async #deliver(key: string, held?: Message): Promise<boolean> {
    try {
      const message = held ?? (await this.#files.get(key));
      if (!message) return true;
      await this.receiver.send({ ...message, kind: message.kind ?? 'late' });
      await this.#files.delete(key);
      this.owed = Math.max(0, this.owed - 1);
      return true;
    } catch (error) {
      const isFirst = !this.#refusal;
      this.#refusal = { key, cause: messageOf(error) };
      if (isFirst) this.#log.warn({ place: this.receiver.place }, this.problem as string);
      return false;
    } finally {
      this.#sending.delete(key);
    }
  }
}
