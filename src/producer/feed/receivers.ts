// Where messages go.
import { once } from 'node:events';
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Message } from './message.ts';

export interface Receiver {
  kind: 'webhook' | 'mqtt';
  /** For logs. It leaves out the URL's password, path and query, any of which can be a secret. */
  place: string;
  /** Resolves only once the receiver has confirmed the message. */
  send(message: Message): Promise<void>;
  close(): void;
}

const answerWithinMs = 10_000;

export function webhookReceiver(address: string): Receiver {
  const url = new URL(address);
  const headers = new Headers({ 'Content-Type': 'application/json' });
  if (url.username || url.password) {
    const credentials = Buffer.from(unescape(`${url.username}:${url.password}`));
    headers.set('Authorization', `Basic ${credentials.toString('base64')}`);
    url.username = url.password = '';
  }
  return {
    kind: 'webhook',
    place: `the webhook at ${url.host}`,
    async send(message) {
      const signal = AbortSignal.timeout(answerWithinMs);
      // Following a redirect would turn the POST into a GET, and lose the message.
      const request = { method: 'POST', headers, body: JSON.stringify(message), redirect: 'manual', signal } as const;
      const answer = await fetch(url, request).catch((error: Error) => Promise.reject(error.cause ?? error));
      await answer.body?.cancel();
      if (!answer.ok) throw new Error(`it answered ${answer.status}`);
    },
    close() {},
  };
}

export async function mqttReceiver(address: string, topic: string): Promise<Receiver> {
  const { connect } = await import('mqtt');
  const client = connect(address, { connectTimeout: answerWithinMs, keepalive: 15, reconnectOnConnackError: true });
  let lastError = 'there is no connection';
  client.on('error', (error) => (lastError = messageOf(error)));
  client.on('connect', () => (lastError = 'the connection was lost'));
  await Promise.race([once(client as unknown as NodeJS.EventEmitter, 'connect').catch(() => {}), sleep(200)]);
  return {
    kind: 'mqtt',
    place: `the MQTT broker at ${new URL(address).host}`,
    async send(message) {
      // The client would gather messages without limit. Once it has one, it sends it again until it is confirmed.
      if (!client.connected) throw new Error(lastError);
      await client.publishAsync(topic, JSON.stringify(message), { qos: 1 });
    },
    close: () => void client.end(true),
  };
}
