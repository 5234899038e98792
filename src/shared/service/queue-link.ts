// One process's link to its queue. It checks in every second with a small write, which shows whether Redis takes work,
// counts the workers and names the lines, with no command that an ACL or a hosted Redis is likely to deny.
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReplyError } from 'ioredis';
import { messageOf } from '../contracts/errors.ts';
import type { Log } from './log.ts';
import { type Outages, silenceCause, silenceMs } from './outage.ts';
import { queueKey, queueName } from './queue.ts';
import { type Connection, connectRedis, redisPlace, trackCopies } from './redis.ts';

export interface LinkOptions {
  url: string;
  queue: string;
  log: Log;
  outages: Outages;
  /** The set that this process checks in to. */
  role: 'workers' | 'lines' | 'monitors';
  /** What it is called there: for a producer, its line. */
  member?: string;
  /** How long to wait for Redis's first answer. Default: without end. */
  patienceMs?: number;
}

const checkInEveryMs = 1000;
const presenceSeconds = 6;
/** BullMQ repeats a refused command within 7 s, so a refusal that has not come again by then is over. */
const refusalLastsMs = 8000;
const noSecondConnection = 'it takes no second connection, which waiting for jobs and their outcomes needs';

// A member's score is the time at which it lapses, by Redis's own clock.
const checkInScript = `
  local own, workers, lines = KEYS[1], KEYS[2], KEYS[3]
  local now = tonumber(redis.call('TIME')[1])
  redis.call('ZADD', own, now + ${presenceSeconds}, ARGV[1])
  redis.call('ZREMRANGEBYSCORE', own, '-inf', now)
  redis.call('EXPIRE', own, ${presenceSeconds})
  return {redis.call('ZCOUNT', workers, now, '+inf'), redis.call('ZRANGEBYSCORE', lines, now, '+inf')}`;

/** Emits `back` when Redis takes work after a time in which it did not, and `lines` at each check-in. */
export class QueueLink extends EventEmitter<{ back: []; lines: [string[]] }> {
  readonly redis: Connection;
  /** The queue's name in this Redis. */
  readonly name: string;
  /** Whether the last check-in worked, and the connection has held since. */
  isUp = false;
  /** As of the last check-in. */
  workerCount = 0;
  readonly #options: LinkOptions;
  readonly #place: string;
  readonly #member: string;
  readonly #copies: () => Connection[];
  #copiesReadyAt = Date.now();
  #refusedAt = 0;
  #isClosed = false;

  static async open(options: LinkOptions): Promise<QueueLink> {
    const { url, queue, outages, patienceMs } = options;
    const { redis, name } = await connectRedis(url, queueName(queue), outages, patienceMs);
    const link = new QueueLink(options, redis, name);
    await link.#checkIn();
    void link.#keepCheckingIn();
    void link.#warnOfEviction();
    return link;
  }

  private constructor(options: LinkOptions, redis: Connection, name: string) {
    super();
    this.redis = redis;
    this.name = name;
    this.#options = options;
    this.#place = redisPlace(options.url);
    this.#member = options.member ?? randomUUID();
    this.#copies = trackCopies(redis);
    redis.on('error', (error) => this.#markDown(messageOf(error)));
    redis.on('reconnecting', () => this.isUp && this.#markDown('it closed the connection'));
  }

  /** For BullMQ's classes. Their check of the version needs INFO, which an ACL may deny. */
  get bullOptions() {
    return { connection: this.redis, skipVersionCheck: true };
  }

  key(part: string): string {
    return queueKey(this.name, part);
  }

  /** Hears of a command that failed. Redis can refuse one command while it takes the check-in. */
  readonly note = (error: unknown): void => {
    if (!(this.isUp && error instanceof ReplyError)) return this.#options.log.debug({}, messageOf(error));
    this.#refusedAt = Date.now();
    this.#options.outages.report(this.#place, causeOf(error));
  };

  /** Waits for a command, but not through an outage: that would keep a process from stopping. */
  async unlessAway(command: Promise<unknown>): Promise<void> {
    let check: NodeJS.Timeout | undefined;
    const away = new Promise<void>((resolve) => (check = setInterval(() => this.isUp || resolve(), 200)));
    await Promise.race([command.catch(this.note), away]);
    clearInterval(check);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    // A line stays until it lapses, since other producers may have the same one.
    if (!this.#options.member) await this.unlessAway(this.redis.zrem(this.key(this.#options.role), this.#member));
    this.redis.disconnect();
  }

  #markDown(cause: string): void {
    [this.isUp, this.#refusedAt] = [false, 0];
    if (!this.#isClosed) this.#options.outages.report(this.#place, cause);
  }

  async #keepCheckingIn(): Promise<void> {
    await sleep(checkInEveryMs, undefined, { ref: false });
    if (this.#isClosed) return;
    await this.#checkIn();
    void this.#keepCheckingIn();
  }

  async #checkIn(): Promise<void> {
    const silence = setTimeout(() => this.isUp && this.#markDown(silenceCause), silenceMs).unref();
    const keys = [this.#options.role, 'workers', 'lines'].map((part) => this.key(part));
    try {
      const answer = await this.redis.eval(checkInScript, keys.length, ...keys, this.#member);
      const [workerCount, lines] = answer as [number, string[]];
      const wasUp = this.isUp;
      [this.isUp, this.workerCount] = [true, workerCount];
      if (!wasUp || this.#copies().every(({ status }) => status === 'ready')) this.#copiesReadyAt = Date.now();
      if (Date.now() - this.#copiesReadyAt > silenceMs) this.#options.outages.report(this.#place, noSecondConnection);
      else if (Date.now() - this.#refusedAt > refusalLastsMs) this.#options.outages.end(this.#place);
      if (!wasUp) this.emit('back');
      this.emit('lines', lines);
    } catch (error) {
      this.#markDown(causeOf(error));
    }
    clearTimeout(silence);
  }

  async #warnOfEviction(): Promise<void> {
    const policy = /maxmemory_policy:(\S+)/.exec(await this.redis.info('memory').catch(() => ''))?.[1];
    if (!policy || policy === 'noeviction') return;
    const message = `${this.#place} has maxmemory-policy ${policy}, so it may drop jobs. Set it to noeviction.`;
    this.#options.log.warn({ place: this.#place }, message);
  }
}

/** Redis ends the refusal of a script with the script's hash and line. */
const causeOf = (error: unknown) => messageOf(error).replace(/ script: [\da-f]{40}.*/s, '');
