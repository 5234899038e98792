// Reads BullMQ's stream of events. Its own QueueEvents stops for good where CLIENT SETNAME is denied.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { longestBlockMs } from '../../shared/service/queue.ts';
import type { QueueLink } from '../../shared/service/queue-link.ts';

export type JobEvent =
  | { event: 'completed'; jobId: string; returnvalue: string }
  | { event: 'failed'; jobId: string; failedReason: string }
  | { event: 'progress'; jobId: string; data: string }
  | { event: 'other' };

const restMs = 500;

/** Redis gives an entry as one list of names and values. */
function eventOf(fields: string[]): JobEvent {
  const event: Record<string, string | undefined> = {};
  for (let at = 0; at < fields.length; at += 2) event[fields[at] as string] = fields[at + 1];
  return event as JobEvent;
}

/** Tells of each event after `isListening` resolves, through any outage, until `close`. */
export function followJobEvents(link: QueueLink, onEvent: (event: JobEvent) => void) {
  const stream = link.key('events');
  // A cluster has the same methods, but TypeScript cannot join the two types' overloads.
  const reader = (link.redis as Redis).duplicate();
  reader.on('error', link.note);
  // A primary that a failover has cut off still answers reads, but has no more events. One of a cluster redirects or
  // refuses them instead, and ioredis never connects a cluster again if a redirection comes while it disconnects.
  if (!reader.isCluster) link.on('back', () => reader.status === 'ready' && reader.disconnect(true));
  let isClosed = false;

  async function patiently<Answer>(command: () => Promise<Answer>): Promise<Answer | undefined> {
    for (; !isClosed; await sleep(restMs, undefined, { ref: false })) {
      try {
        return await command();
      } catch (error) {
        link.note(error);
      }
    }
  }

  // Listening from a known point misses no event of ours, and hears none from a frame's earlier attempt.
  const isListening = patiently(() => link.redis.xrevrange(stream, '+', '-', 'COUNT', 1));
  async function follow(): Promise<void> {
    let lastId = (await isListening)?.[0]?.[0] ?? '0-0';
    const next = () => reader.xread('BLOCK', longestBlockMs, 'STREAMS', stream, lastId);
    for (let answer = await patiently(next); answer !== undefined; answer = await patiently(next)) {
      for (const [id, fields] of answer?.[0]?.[1] ?? []) {
        lastId = id;
        onEvent(eventOf(fields));
      }
    }
  }
  void follow();

  return {
    isListening,
    close() {
      isClosed = true;
      reader.disconnect();
    },
  };
}
