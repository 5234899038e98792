import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import type { Registry } from 'prom-client';
import { messageOf, UsageError } from '../contracts/errors.ts';
import { isLoopback, refuseOtherSites, requireLoopbackName, requireToken } from './guards.ts';

// A post can be lost on a connection that is just being closed, and after Node's 5 s every gap on a belt would risk that.
const keepAliveTimeout = 600_000;

export interface ServerOptions {
  host: string;
  port: number;
  token?: string;
  registry: Registry;
  /** What keeps the process from working just now. `/healthz` answers 503 with it. */
  problems(): string[];
  /** More for `/healthz` to tell. */
  health?(): object;
  /** Everything but `/metrics` and `/healthz`. They stand behind the guards. */
  routes?: Hono;
}

/** Call it before any work in a command that serves routes. */
export function requireTokenBeyondLoopback({ host, token }: Pick<ServerOptions, 'host' | 'token'>): void {
  if (token || isLoopback(host)) return;
  throw new UsageError(`--host ${host} lets other machines in, so it needs a token: set SEGLINE_TOKEN or --token.`);
}

export async function startServer(options: ServerOptions): Promise<{ url: string; close(): void }> {
  const { host, port, token, registry, routes } = options;
  const app = new Hono();
  app.get('/metrics', async (c) => c.body(await registry.metrics(), 200, { 'Content-Type': registry.contentType }));
  app.get('/healthz', (c) => {
    const problems = options.problems();
    const more = options.health?.();
    return problems.length === 0
      ? c.json({ status: 'ok', ...more })
      : c.json({ status: 'waiting', problems, ...more }, 503);
  });
  if (routes) {
    requireTokenBeyondLoopback(options);
    app.use(secureHeaders({ strictTransportSecurity: false }), refuseOtherSites);
    app.use(token ? requireToken(token) : requireLoopbackName).route('/', routes);
  }

  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout }, (request, response) => void listener(request, response)).listen(
    port,
    host,
  );
  await once(server, 'listening').catch((error: unknown) => {
    throw new Error(
      `Cannot serve on ${host}:${port}: ${messageOf(error)}. Give another --port, or 0 for any free one.`,
    );
  });
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
