// What producers, workers and the monitor agree on about Redis.
import { Redis, ReplyError } from 'ioredis';
import { methodRevision } from '../segmentation/parameters.ts';
import { messageOf } from './errors.ts';
import { jobVersion } from './job.ts';
import type { Log } from './log.ts';

export interface QueueAddress {
  redis: string;
  queue: string;
}

export const queueName = (queue: string) => `${queue}-v${jobVersion}-m${methodRevision}`;

/** BullMQ runs every job without a priority before any job with one. */
export const priorityOf = { live: undefined, archive: 1 };

/** A Redis URL without its password. */
export const redisPlace = (url: string) => `Redis at ${new URL(url).host}`;

/**
 * A connection that comes back by itself, holds commands meanwhile, and logs each outage once.
 * The first connection fails on a wrong password, and after `patienceMs` without an answer.
 */
export async function connectRedis(url: string, log: Log, patienceMs = Number.POSITIVE_INFINITY): Promise<Redis> {
  const place = redisPlace(url);
  const redis = new Redis(url, { maxRetriesPerRequest: null, retryStrategy: (times) => Math.min(times * 100, 1000) });
  let isAway = false;
  redis.on('error', (error) => {
    if (!isAway && !(error instanceof ReplyError)) log.warn({ place }, `Waiting for ${place}: ${messageOf(error)}`);
    isAway = true;
  });
  redis.on('ready', () => {
    if (isAway) log.info({ place }, `${place} is back`);
    isAway = false;
  });

  const giveUpAt = Date.now() + patienceMs;
  await new Promise<void>((resolve, reject) => {
    const onError = (error: Error) => {
      if (!/^(WRONGPASS|NOAUTH)/.test(error.message) && Date.now() < giveUpAt) return;
      redis.disconnect();
      reject(new Error(`${place} cannot be used: ${messageOf(error)}`));
    };
    redis.on('error', onError).once('ready', () => {
      redis.off('error', onError);
      resolve();
    });
  });
  return redis;
}
