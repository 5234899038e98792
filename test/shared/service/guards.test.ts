import { request } from 'node:http';
import { Hono } from 'hono';
import { Registry } from 'prom-client';
import { expect, onTestFinished, test } from 'vitest';
import { isLoopback } from '../../../src/shared/service/guards.ts';
import { requireTokenBeyondLoopback, startServer } from '../../../src/shared/service/server.ts';

async function serve(token?: string) {
  const routes = new Hono().all('*', (c) => c.text('in'));
  const options = { host: '127.0.0.1', port: 0, token, registry: new Registry(), problems: () => [], routes };
  const server = await startServer(options);
  onTestFinished(() => server.close());
  // `fetch` would not send another Host.
  const ask = (method: string, path: string, headers = {}) =>
    new Promise<{ statusCode?: number; headers }>((resolve, reject) => {
      request(server.url + path, { method, headers }, (answer) => resolve(answer.resume()))
        .on('error', reject)
        .end();
    });
  return { url: server.url, ask, status: async (...args: Parameters<typeof ask>) => (await ask(...args)).statusCode };
}

test('any host but loopback needs a token', () => {
  expect(
    ['localhost', 'LOCALHOST', '127.0.0.1', '127.8.9.1', '::1', '[::1]'].filter((host) => !isLoopback(host)),
  ).toEqual([]);
  expect(['0.0.0.0', '::', '192.0.2.1', 'localhost.example', '127.0.0.1.example', ''].filter(isLoopback)).toEqual([]);
  expect(() => requireTokenBeyondLoopback({ host: '0.0.0.0' })).toThrow(/needs a token/);
  expect(() => requireTokenBeyondLoopback({ host: '0.0.0.0', token: 't' })).not.toThrow();
});

test('without a token it answers only to the names of loopback, but for metrics and health', async () => {
  const { status } = await serve();
  expect(await status('GET', '/', { Host: 'localhost:8080' })).toBe(200);
  expect(await status('GET', '/', { Host: 'shop.example' })).toBe(403);
  expect(await status('POST', '/', { Host: 'shop.example', Origin: 'http://shop.example' })).toBe(403);
  expect(await status('GET', '/metrics', { Host: 'feed:8080' })).toBe(200);
  expect(await status('GET', '/healthz', { Host: 'feed:8080' })).toBe(200);
});

test.each([undefined, 'secret'])('a page of another site cannot post, with the token %s', async (token) => {
  const { status, url } = await serve(token);
  const post = (headers) => status('POST', '/frames', { Authorization: 'Bearer secret', ...headers });
  expect(await post({})).toBe(200);
  expect(await post({ Origin: url })).toBe(200);
  expect(await post({ Origin: url, 'Sec-Fetch-Site': 'same-origin' })).toBe(200);
  for (const Origin of ['https://shop.example', 'null', 'http://127.0.0.1:1']) expect(await post({ Origin })).toBe(403);
  for (const site of ['cross-site', 'same-site']) expect(await post({ 'Sec-Fetch-Site': site })).toBe(403);
});

test('the token comes as a bearer token or a password', async () => {
  const { status } = await serve('se:cret');
  const post = (Authorization: string) => status('POST', '/frames', { Authorization, Host: 'line-3:8080' });
  expect(await post('Bearer se:cret')).toBe(200);
  expect(await post(`Basic ${btoa('anyone:se:cret')}`)).toBe(200);
  for (const wrong of ['', 'Bearer', 'Bearer se', 'Bearer se:crets', `Basic ${btoa('se:cret')}`]) {
    expect(await post(wrong)).toBe(401);
  }
  expect(await status('GET', '/')).toBe(401);
  expect(await status('GET', '/metrics')).toBe(200);
});

test('a link with the token gives a cookie that can only read, and leaves the token behind', async () => {
  const { ask, status } = await serve('secret');
  const { statusCode, headers } = await ask('GET', '//runs?token=secret&page=2');
  expect([statusCode, headers.location]).toEqual([303, '/runs?page=2']);
  const [setCookie] = headers['set-cookie'];
  expect(setCookie).toMatch(/HttpOnly/);
  expect(setCookie).not.toMatch(/secret/);
  const Cookie = setCookie.split(';')[0];
  expect(await status('GET', '/', { Cookie })).toBe(200);
  expect(await status('POST', '/frames', { Cookie })).toBe(401);
  expect(await status('POST', '/frames?token=secret')).toBe(401);
  expect(await status('GET', '/?token=wrong')).toBe(401);
});
