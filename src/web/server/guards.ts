import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'no-referrer',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Cache-Control': 'no-store',
};

/** Host keeps out a site that points its name at loopback, and Origin every other site. Any port may be a tunnel's. */
export const ownPageOnly: MiddlewareHandler = (c, next) => {
  for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
  const [host = '', origin] = [c.req.header('Host'), c.req.header('Origin')];
  if (!LOOPBACK_HOST.test(host)) {
    throw new HTTPException(403, { message: 'The Host is not this machine. Use 127.0.0.1 or localhost.' });
  }
  if (origin !== undefined && origin !== `http://${host.toLowerCase()}`) {
    throw new HTTPException(403, { message: "The Origin is another site. Only the dashboard's own page may call it." });
  }
  return next();
};

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export function needsToken(token: string): MiddlewareHandler {
  return (c, next) => {
    const given = /^Bearer +(.+)$/i.exec(c.req.header('Authorization') ?? '')?.[1] ?? c.req.query('token') ?? '';
    if (timingSafeEqual(digest(given), digest(token))) return next();
    c.header('WWW-Authenticate', 'Bearer');
    throw new HTTPException(401, {
      message: 'The token is missing or wrong. Give the one that goal-loop serve printed, as ?token= or Bearer.',
    });
  };
}
