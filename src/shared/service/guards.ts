// Who may use a server's routes.
import { createHash, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const name = host.toLowerCase().replace(/^\[(.*)\]$/, '$1');
  return name === 'localhost' || (isIP(name) > 0 && loopback.check(name, isIP(name) === 6 ? 'ipv6' : 'ipv4'));
}

/** The body of every answer that is no success. */
export const problem = (code: string, message: string) => ({ error: { code, message } });

const onlyReads = (c: Context) => c.req.method === 'GET' || c.req.method === 'HEAD';

/** Another site can point its own name at 127.0.0.1, and its pages then count as ours. Only the name gives it away. */
export const requireLoopbackName: MiddlewareHandler = async (c, next) => {
  if (isLoopback(new URL(c.req.url).hostname)) return next();
  return c.json(problem('wrong-host', 'Without --token, this server answers only to localhost and 127.0.0.1.'), 403);
};

/** Browsers say where a request comes from. Other clients say nothing, and pass. */
export const refuseOtherSites: MiddlewareHandler = async (c, next) => {
  const [origin, site] = [c.req.header('Origin'), c.req.header('Sec-Fetch-Site')];
  const isOurs = site ? site === 'same-origin' : !origin || origin.replace(/^https?:\/\//, '') === c.req.header('Host');
  if (isOurs || onlyReads(c)) return next();
  return c.json(problem('cross-site', 'A page of another site may not post here.'), 403);
};

const digestOf = (text: string) => createHash('sha256').update(text).digest();
const isSame = (given: string | undefined, secret: string) => timingSafeEqual(digestOf(given ?? ''), digestOf(secret));

function tokenIn(authorization = ''): string {
  const [scheme = '', value = ''] = authorization.split(/ +/);
  return /^basic$/i.test(scheme) ? Buffer.from(value, 'base64').toString().replace(/^.*?:/, '') : value;
}

/** A `+` in an address reads as a space, and no token holds one. */
const tokenInAddress = (c: Context) => c.req.query('token')?.replaceAll(' ', '+');

const signInPage = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark">
<title>Sign in · segline</title>
<form style="max-width: 24em; margin: 20vh auto; padding: 1em; font: 1.1em/1.5 system-ui, sans-serif">
<h1>This page needs its token</h1>
<p>None was given, or a wrong one. It is the value of SEGLINE_TOKEN or --token where segline was started.</p>
<label>Token <input name="token" type="password" required autofocus style="font: inherit"></label>
<button style="font: inherit">Open</button>
</form>
</html>`;

/** Programs send it as a bearer token. A browser asks for it as a password, or opens `/?token=…` once. */
export function requireToken(token: string): MiddlewareHandler {
  // A cookie goes to every port of a host, so it only allows reading, and each token has its own.
  const pass = digestOf(`reader ${token}`).toString('hex');
  const cookie = `segline-${pass.slice(0, 8)}`;
  return async (c, next) => {
    if (onlyReads(c) && isSame(tokenInAddress(c), token)) {
      const { pathname, searchParams } = new URL(c.req.url);
      searchParams.delete('token');
      setCookie(c, cookie, pass, { httpOnly: true, sameSite: 'Lax', maxAge: 400 * 86_400 });
      return c.redirect(`${pathname.replace(/^\/+/, '/')}${searchParams.size > 0 ? `?${searchParams}` : ''}`, 303);
    }
    if (isSame(tokenIn(c.req.header('Authorization')), token)) return next();
    if (onlyReads(c) && isSame(getCookie(c, cookie), pass)) return next();
    // Only a visit brings up the browser's password box, which an open page's requests would do without end.
    if (c.req.header('Accept')?.includes('text/html')) {
      return c.html(signInPage, 401, { 'WWW-Authenticate': 'Basic realm="segline"' });
    }
    const advice = 'Send "Authorization: Bearer TOKEN". In a browser, give the token as the password, with any name.';
    return c.json(problem('no-token', advice), 401, { 'WWW-Authenticate': 'Bearer realm="segline"' });
  };
}
