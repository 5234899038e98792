// What producers, workers and the monitor agree on about Redis.
import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { methodRevision } from '../../segmentation/parameters.ts';
import { codeOf, messageOf } from '../contracts/errors.ts';
import { jobVersion } from '../contracts/job.ts';
import type { Log } from './log.ts';

export const queueName = (queue: string) => `${queue}-v${jobVersion}-m${methodRevision}`;

/** BullMQ runs every job without a priority before any job with one. */
export const priorityOf = { live: undefined, archive: 1 };

/** Starts the reason of a job that a worker gave up through no fault of the frame, for its producer to send again. */
export const handBackMark = 'Handed back: ';

/** A Redis URL without its password. */
const redisPlace = (url: string) => `Redis at ${new URL(url).host}`;

/** The longest that a command may block, as when it waits for a job. */
export const longestBlockMs = 5000;

/** What to do about an error that waiting will not mend. */
function remedyFor(error: Error): string | undefined {
  if (/^(WRONGPASS|NOAUTH)/.test(error.message)) return 'Give its password as redis://:PASSWORD@host:port.';
  if (codeOf(error) === 'ERR_TLS_CERT_ALTNAME_INVALID') return 'Call it by a name that its certificate holds.';
  if (/CERT|UNABLE_TO_VERIFY/.test(codeOf(error) ?? '')) {
    return "If your own authority signed its certificate, set NODE_EXTRA_CA_CERTS to that authority's PEM file.";
  }
}

function optionsFor(url: string) {
  const { protocol, hostname } = new URL(url);
  return {
    maxRetriesPerRequest: null,
    retryStrategy: (times: number) => Math.min(times * 100, 1000),
    // A machine that loses power or its cable closes no connection.
    socketTimeout: 2 * longestBlockMs,
    // Hosted services tell their customers apart by the name, which Node does not send unasked.
    ...(protocol === 'rediss:' && { tls: isIP(hostname.replace(/[[\]]/g, '')) ? {} : { servername: hostname } }),
  };
}

/**
 * A connection that comes back by itself, holds commands meanwhile, and logs each outage once.
 * The first connection fails on a wrong password or certificate, and after `patienceMs` without an answer.
 */
export async function connectRedis(url: string, log: Log, patienceMs = Number.POSITIVE_INFINITY): Promise<Redis> {
  const place = redisPlace(url);
  const redis = new Redis(url, optionsFor(url));
  const giveUpAt = Date.now() + patienceMs;
  let refuse: ((error: Error) => void) | undefined;
  let isAway = false;
  let lastError: Error | undefined;

  function onTrouble(error: Error): void {
    const remedy = remedyFor(error);
    if (refuse && (remedy || Date.now() >= giveUpAt)) {
      redis.disconnect();
      return refuse(
        new Error(`${place} cannot be used: ${messageOf(error).replace(/\.?$/, '.')} ${remedy ?? ''}`.trim()),
      );
    }
    if (!isAway) log.warn({ place }, `Waiting for ${place}: ${messageOf(error)}`);
    isAway = true;
  }
  redis.on('error', (error) => onTrouble((lastError = error)));
  // A server that hangs up, as one that expects TLS does, raises no error.
  redis.on('reconnecting', () => {
    const hint = refuse && !redis.options.tls ? '. If it expects TLS, its address begins with rediss://' : '';
    onTrouble(lastError ?? new Error(`it closed the connection${hint}`));
  });
  redis.on('ready', () => {
    if (isAway) log.info({ place }, `${place} is back`);
    [isAway, lastError, refuse] = [false, undefined, undefined];
  });
  await new Promise((resolve, reject) => {
    refuse = reject;
    redis.once('ready', resolve);
  });
  return redis;
}

/** Waits for a command, but not through an outage: that would keep a process from stopping. */
export async function unlessAway(redis: Redis, command: Promise<unknown>): Promise<void> {
  let check: NodeJS.Timeout | undefined;
  const away = new Promise<void>((resolve) => (check = setInterval(() => redis.status === 'ready' || resolve(), 200)));
  await Promise.race([command, away]).finally(() => clearInterval(check));
}
