import { readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { packagePath } from '../../system/installation.ts';
import { needsToken, ownPageOnly } from './guards.ts';
import { sendError } from './json.ts';
import type { Loops } from './loops.ts';
import { autonudgeRoutes } from './routes/autonudge.ts';
import { cardRoutes } from './routes/cards.ts';
import { loopRoutes } from './routes/loops.ts';
import { reviewRoutes } from './routes/review.ts';
import { steerRoutes } from './routes/steer.ts';
import { streamRoutes } from './routes/stream.ts';
import type { Watcher } from './watcher.ts';

const PAGE_FILES = {
  '/': ['index.html', 'text/html'],
  '/main.js': ['main.js', 'text/javascript'],
  '/main.css': ['main.css', 'text/css'],
  '/icon.svg': ['icon.svg', 'image/svg+xml'],
} as const;

interface Parts {
  token: string;
  loops: Loops;
  watcher: Watcher;
  /** Aborts when the server is about to close. */
  closing: AbortSignal;
}

export function makeApp({ token, loops, watcher, closing }: Parts): Hono {
  const app = new Hono({ strict: false }).use(ownPageOnly, needsToken(token));
  for (const [path, [name, type]] of Object.entries(PAGE_FILES)) {
    // Read now, so that an upgrade under a running server cannot pair a new page with the old API.
    const text = readFileSync(packagePath('dist', 'page', name), 'utf8');
    const body = path === '/' ? text.replaceAll('TOKEN', token) : text;
    app.get(path, (c) => c.body(body, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }
  return app
    .route('/api', loopRoutes(loops))
    .route('/api', streamRoutes(loops, watcher, closing))
    .route('/api/loops/:project', steerRoutes(loops))
    .route('/api/loops/:project', cardRoutes(loops))
    .route('/api/loops/:project', reviewRoutes(loops))
    .route('/api/autonudge', autonudgeRoutes(loops))
    .notFound((c) => {
      const message = `There is no ${c.req.method} ${c.req.path}. docs/api.md lists the routes.`;
      return sendError(new HTTPException(404, { message }), c);
    })
    .onError(sendError);
}
