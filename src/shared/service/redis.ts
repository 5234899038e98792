// Opens a connection to Redis or to a Redis Cluster. It comes back by itself, and holds commands meanwhile.
import { isIP } from 'node:net';
import { Cluster, type ClusterNode, Redis } from 'ioredis';
import { codeOf, messageOf } from '../contracts/errors.ts';
import { backOff, type Outages } from './outage.ts';
import { longestBlockMs, queueKey } from './queue.ts';

export type Connection = Redis | Cluster;

/** A Redis URL without its password. */
export const redisPlace = (url: string) => `Redis at ${new URL(url).host}`;

/** What to do about an error that waiting will not mend. */
function remedyFor(error: unknown): string | undefined {
  if (/^(WRONGPASS|NOAUTH)/.test(messageOf(error))) return 'Give its password as redis://:PASSWORD@host:port.';
  if (codeOf(error) === 'ERR_TLS_CERT_ALTNAME_INVALID') return 'Call it by a name that its certificate holds.';
  if (/CERT|UNABLE_TO_VERIFY/.test(codeOf(error) ?? '')) {
    return "If your own authority signed its certificate, set NODE_EXTRA_CA_CERTS to that authority's PEM file.";
  }
}

const retryStrategy = (times: number) => Math.min(times * 100, 1000);

const serverOptions = {
  maxRetriesPerRequest: null,
  // A machine that loses power or its cable closes no connection.
  socketTimeout: 2 * longestBlockMs,
  // The check needs INFO, which an ACL may deny. A Redis that is still loading refuses commands, which says as much.
  enableReadyCheck: false,
};

function openServer(url: string): Redis {
  const { protocol, hostname } = new URL(url);
  return new Redis(url, {
    ...serverOptions,
    retryStrategy,
    // After a failover the name leads to the new primary, but an open connection stays with the old one.
    reconnectOnError: ({ message }) => message.includes('READONLY'),
    // Hosted services tell their customers apart by the name, which Node does not send unasked.
    ...(protocol === 'rediss:' && { tls: isIP(hostname.replace(/[[\]]/g, '')) ? {} : { servername: hostname } }),
  });
}

type ClusterOptions = NonNullable<ConstructorParameters<typeof Cluster<'legacy'>>[1]>;

/** ioredis connects again only through its start-up nodes, so all that it learns of follow the one that was named. */
function clusterOf(knownNodes: ClusterNode[], options: ClusterOptions): Cluster {
  const cluster = new Cluster(knownNodes, options);
  cluster.on('refresh', () => {
    const nodes = cluster.nodes().map(({ options: { host, port } }) => ({ host, port }));
    knownNodes.splice(1, knownNodes.length, ...nodes);
  });
  // Its own copies would keep the nodes of the moment.
  const duplicate = (_nodes?: unknown, overrides?: ClusterOptions) =>
    clusterOf(knownNodes, {
      ...options,
      ...overrides,
      redisOptions: { ...options.redisOptions, ...overrides?.redisOptions },
    });
  return Object.assign(cluster, { duplicate });
}

function openCluster({ options: { host, port, username, password, tls } }: Redis): Cluster {
  return clusterOf([{ host, port }], {
    redisOptions: { ...serverOptions, username, password, tls },
    clusterRetryStrategy: retryStrategy,
    enableReadyCheck: false,
    // Certificates hold names, so a name must not be replaced by its address.
    dnsLookup: (name, done) => done(null, name),
  });
}

/** A server that spreads its keys over shards refuses one command on several of them. */
async function hasShards(redis: Redis, name: string): Promise<boolean> {
  try {
    await redis.exists(['wait', 'active', 'events', 'meta'].map((part) => queueKey(name, part)));
    return false;
  } catch (error) {
    if (/^(CROSSSLOT|CLUSTERDOWN)/.test(messageOf(error))) return true;
    throw error;
  }
}

/** Waits for the first answer. Fails on a wrong password or certificate, and after `patienceMs`. */
function askForShards(redis: Redis, name: string, place: string, outages: Outages, patienceMs: number) {
  const giveUpAt = Date.now() + patienceMs;
  return new Promise<boolean>((resolve, reject) => {
    let lastError: unknown;
    function onTrouble(error: unknown): void {
      lastError = error;
      const remedy = remedyFor(error);
      if (!remedy && Date.now() < giveUpAt) return outages.report(place, messageOf(error));
      redis.disconnect();
      reject(new Error(`${place} cannot be used: ${messageOf(error).replace(/\.?$/, '.')} ${remedy ?? ''}`.trim()));
    }
    // A server that hangs up, as one that expects TLS does, raises no error.
    const hint = redis.options.tls ? '' : '. If it expects TLS, its address begins with rediss://';
    const onHangUp = () => onTrouble(lastError ?? new Error(`it closed the connection${hint}`));
    redis.on('error', onTrouble).on('reconnecting', onHangUp);

    async function ask(failures: number): Promise<void> {
      try {
        resolve(await hasShards(redis, name));
        redis.off('error', onTrouble).off('reconnecting', onHangUp);
      } catch (error) {
        onTrouble(error);
        await backOff(failures);
        if (redis.status !== 'end') void ask(failures + 1);
      }
    }
    void ask(0);
  });
}

/** Commands that block use copies of the connection, some of them made inside BullMQ. Gives those that are in use. */
export function trackCopies(redis: Connection): () => Connection[] {
  const copies: Connection[] = [];
  const duplicate = redis.duplicate.bind(redis) as (...options: unknown[]) => Connection;
  Object.assign(redis, { duplicate: (...options: unknown[]) => copies[copies.push(duplicate(...options)) - 1] });
  return () => copies.filter(({ status }) => status !== 'end' && status !== 'wait');
}

/** Gives the connection, and the name that the queue must have there. */
export async function connectRedis(url: string, name: string, outages: Outages, patienceMs = Number.POSITIVE_INFINITY) {
  const server = openServer(url).on('error', () => {});
  if (!(await askForShards(server, name, redisPlace(url), outages, patienceMs))) return { redis: server, name };

  // Some hosted services keep their shards behind one address, and have no map of them to give.
  const isCluster = await server.cluster('SLOTS').then(Boolean, () => false);
  if (isCluster) server.disconnect();
  // The braces put all keys of the queue on one shard.
  return { redis: isCluster ? openCluster(server) : server, name: `{${name}}` };
}
