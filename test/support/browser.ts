// Headless Chromium and Firefox, which talk to nobody but the server under test.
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

export const firefoxProgram = () =>
  ['firefox-esr', 'firefox'].map(onPath).find(Boolean) ??
  missingProgram('firefox-esr', 'Install it, as with "apt-get install firefox-esr".');

/** Playwright cannot drive the stock browser. It looks up no name, so it reaches only the addresses that it is given. */
export const startFirefox = async () =>
  (await import('puppeteer-core')).launch({
    browser: 'firefox',
    executablePath: firefoxProgram(),
    defaultViewport: { width: 1440, height: 900 },
    extraPrefsFirefox: {
      'network.dns.disabled': true,
      'network.trr.mode': 5,
      'network.proxy.type': 0,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
    },
  });

/** The colours that lie over a frame's picture, each as 0xAABBGGRR. */
export const drawnColours = (page: Page) =>
  page.$eval('canvas[role=img]', (canvas: HTMLCanvasElement) => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    copy.drawImage(canvas, 0, 0);
    return [...new Set(new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer))];
  });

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
