// Headless Chromium, which talks to nobody but the server under test.
import { type Browser, chromium, type Page } from 'playwright-core';
import { onPath } from './programs.ts';
import { missingProgram } from './servers.ts';

/** conda-forge has none, so it comes from the PATH. */
export const chromiumProgram = () =>
  ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean) ??
  missingProgram('chromium', 'Install it, as with "apt-get install chromium".');

const flags = `--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
  --disable-sync`.split(/\s+/);

export const startBrowser = () => chromium.launch({ executablePath: chromiumProgram(), args: flags });

/** `problems` gathers console errors, uncaught exceptions, and requests to any other origin. */
export async function openPage(browser: Browser, url: string, options: Parameters<Browser['newPage']>[0] = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: 'en-GB', ...options });
  const problems: string[] = [];
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(String(error)));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || problems.push(request.url()));
  await page.goto(url);
  return Object.assign(page as Page, { problems });
}
