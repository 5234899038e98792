// Serves the files that the build made for a page.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';

const policy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/**
 * `page` is the name of its `index.html` among the `imports` of package.json.
 * The files are read once, so an upgrade in place never mixes a new script with an old server.
 */
export function fileRoutes(page: string): Hono {
  const folder = dirname(createRequire(import.meta.url).resolve(page));
  const routes = new Hono();
  for (const name of readdirSync(folder)) {
    const bytes = readFileSync(join(folder, name));
    const headers = { 'Content-Type': getMimeType(name) ?? 'text/plain', 'Content-Security-Policy': policy };
    routes.get(name === 'index.html' ? '/' : `/assets/${name}`, (c) => c.body(bytes, 200, headers));
  }
  return routes;
}
