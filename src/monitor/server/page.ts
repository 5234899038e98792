// The page: its files, and the routes that its script reads. Nothing here writes.
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { messageOf } from '../../shared/contracts/errors.ts';
import { problem } from '../../shared/service/guards.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import { fileRoutes } from './files.ts';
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
  return { routes: fileRoutes('#page').route('/api', api), close: () => rebuilder.close() };
}
