// Where messages go.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Kind } from './files.ts';

/** A frame's message or an item's. Those that 0.1.0 left owed have no kind. */
export interface OwedMessage {
  kind?: Kind;
}

export interface Receiver {
  kind: 'webhook' | 'mqtt';
  /** For logs. It leaves out the URL's password, path and query, any of which can be a secret. */
  place: string;
  /** Resolves only once the receiver has confirmed the message. */
  send(message: OwedMessage): Promise<void>;
  close(): void;
}

const answerWithinMs = 10_000;

/** Not by `fetch`, which refuses ports such as 10080. It follows no redirect, which would turn the POST into a GET. */
export async function webhookReceiver(address: string): Promise<Receiver> {
  const url = new URL(address);
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const auth = url.username || url.password ? unescape(`${url.username}:${url.password}`) : undefined;
  url.username = url.password = '';
  const options = { method: 'POST', auth, headers: { 'Content-Type': 'application/json' } };
  return {
    kind: 'webhook',
    place: `the webhook at ${url.host}`,
    async send(message) {
      const signal = AbortSignal.timeout(answerWithinMs);
      const answer = await new Promise<IncomingMessage>((resolve, reject) => {
        const fail = (error: Error) => reject(signal.aborted ? new Error('it gave no answer within 10 s') : error);
        request(url, { ...options, signal }, resolve)
          .on('error', fail)
          .end(JSON.stringify(message));
      });
      const { statusCode = 0 } = answer.resume();
      if (statusCode < 200 || statusCode > 299) throw new Error(`it answered ${statusCode}`);
    },
    close() {},
  };
}

/** How MQTT 3.1.1 and MQTT 5 refuse a protocol version. */
const wrongVersionCodes: unknown[] = [1, 132];
const noSubscriberCode = 16;

/** Only in MQTT 5 can a broker say that it refuses a message, so 3.1.1 is just for brokers that know no better. */
export async function mqttReceiver(address: string, topic: string): Promise<Receiver> {
  const { connect } = await import('mqtt');
  const patience = { connectTimeout: answerWithinMs, keepalive: 15, reconnectOnConnackError: true };
  const client = connect(address, { protocolVersion: 5, ...patience });
  let lastError = 'there is no connection';
  client.on('error', (error) => {
    lastError = messageOf(error);
    if ('code' in error && wrongVersionCodes.includes(error.code)) client.options.protocolVersion = 4;
  });
  client.on('connect', () => (lastError = 'the connection was lost'));
  // The outbox sends these again. Left to the client, they would wait with no sign of why.
  client.on('close', () => Object.keys(client.outgoing).forEach((id) => client.removeOutgoingMessage(Number(id))));
  await Promise.race([once(client as unknown as NodeJS.EventEmitter, 'connect').catch(() => {}), sleep(200)]);
  // A broker may hang up on a client with more than its Receive Maximum unconfirmed, which can be as low as this.
  const turns = pLimit(10);
  // The client reports this answer as a success, though the broker has dropped the message.
  const unheard = new Set<number | undefined>();
  client.on('packetreceive', (packet) => {
    if (packet.cmd === 'puback' && packet.reasonCode === noSubscriberCode) unheard.add(packet.messageId);
  });
  async function publish(message: OwedMessage): Promise<void> {
    if (!client.connected) throw new Error(lastError);
    const sent = await client.publishAsync(topic, JSON.stringify(message), { qos: 1 }).catch((error: unknown) => {
      throw new Error(client.connected ? `it refused the topic ${topic} (${messageOf(error)})` : lastError);
    });
    if (unheard.delete(sent?.messageId)) throw new Error(`nobody subscribes to the topic ${topic}`);
  }
  const place = `the MQTT broker at ${new URL(address).host}`;
  return { kind: 'mqtt', place, send: (message) => turns(publish, message), close: () => void client.end(true) };
}
