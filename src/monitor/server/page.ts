// The page: its files, and the routes that its script reads. Nothing here writes.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { getMimeType } from 'hono/utils/mime';
import { messageOf } from '../../shared/contracts/errors.ts';
import { problem } from '../../shared/service/guards.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import { frameRoutes } from './frame-routes.ts';
import { lineRoutes } from './line-routes.ts';
import { Rebuilder } from './rebuilder.ts';
import { runRoutes } from './run-routes.ts';
import type { OwnFeed } from './run-watch.ts';
import { StoreWatch } from './store-watch.ts';

export interface PageOptions {
  store: Store;
  /** The line view opens on its run, and else on the one that is most alive. */
  feed?: OwnFeed;
}

const policy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** They are read once, so an upgrade in place never mixes a new script with an old server. */
function fileRoutes(): Hono {
  const folder = dirname(createRequire(import.meta.url).resolve('#page'));
  const routes = new Hono();
  for (const name of readdirSync(folder)) {
    const bytes = readFileSync(join(folder, name));
    const headers = { 'Content-Type': getMimeType(name) ?? 'text/plain', 'Content-Security-Policy': policy };
    routes.get(name === 'index.html' ? '/' : `/assets/${name}`, (c) => c.body(bytes, 200, headers));
  }
  return routes;
}

/** It costs nothing until a browser asks. */
export function createPage({ store, feed }: PageOptions): { routes: Hono; close(): void } {
  const runs = new StoreWatch(store, feed);
  const rebuilder = new Rebuilder();
  const api = new Hono()
    .onError((error, c) =>
      error instanceof HTTPException
        ? c.json(problem('not-found', error.message), error.status)
        : c.json(problem('outage', `${store.address} cannot be read: ${messageOf(error)}`), 503),
    )
    .get('/alive', (c) => c.body(null, 204))
    .route('/line', lineRoutes(runs))
    .route('/runs', runRoutes(runs))
    .route('/runs/:run/frames/:id', frameRoutes(runs, rebuilder));
  return { routes: fileRoutes().route('/api', api), close: () => rebuilder.close() };
}
