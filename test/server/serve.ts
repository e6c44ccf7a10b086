import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { until } from '../support/repo.ts';

/** Starts `goal-loop serve` in a test's repository. Every loop that is still running at the end is stopped. */
export function serve(repo, ...flags) {
  onTestFinished(async () => {
    const { stdout } = await repo.cli('status', '--json');
    for (const { project, driver } of stdout ? [JSON.parse(stdout)].flat() : [])
      if (driver) await repo.cli('stop', '--project', project);
  });
  return connect(repo.start(['serve', '--port', '0', ...flags]));
}

/** A client for a command that prints the dashboard's URL first. */
export async function connect({ child, seen, result }) {
  await until(() => seen.stdout.includes('\n') || child.exitCode !== null);
  if (!seen.stdout) throw new Error(seen.output);
  const url = new URL(seen.stdout.split('\n')[0]);
  const token = url.searchParams.get('token');

  /** With node:http, since fetch will not send a Host of our choosing. */
  const open = (method, path, headers = {}, body = undefined): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      const all = Object.entries({ authorization: `Bearer ${token}`, ...headers }).filter(([, value]) => value);
      request({ host: '127.0.0.1', port: url.port, method, path, headers: Object.fromEntries(all) }, resolve)
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });

  async function call(method, path, body = undefined, headers = {}) {
    const response = await open(method, path, headers, body);
    const text = (await response.setEncoding('utf8').toArray()).join('');
    const isJson = response.headers['content-type']?.includes('json');
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  /** `next` waits for a message that matches, among those after the last match. */
  async function stream(project = 'x') {
    const response = await open('GET', `/api/stream?project=${project}`);
    const updates = [];
    let [rest, read] = ['', 0];
    response.setEncoding('utf8').on('error', () => {});
    response.on('data', (text) => {
      const messages = (rest + text).split('\n\n');
      rest = messages.pop();
      for (const message of messages) if (message.startsWith('data: ')) updates.push(JSON.parse(message.slice(6)));
    });
    async function next(matches: (update) => unknown = () => true) {
      read = await until(() => updates.findIndex((each, at) => at >= read && matches(each)) + 1, String(matches));
      return updates[read - 1];
    }
    return { updates, next, close: () => response.destroy() };
  }

  const get = async (path) => (await call('GET', path)).body;
  return {
    ...{ url, token, child, result, call, get, stream },
    post: (path, body = undefined) => call('POST', path, body),
    patch: (path, body) => call('PATCH', path, body),
    /** Waits until the loop's view matches, and returns it. */
    loop: (matches, project = 'x') =>
      until(async () => {
        const view = await get(`/api/loops/${project}`);
        return matches(view) && view;
      }, String(matches)),
  };
}

/** A line of an agent's script that waits until the test calls `release` with the same name. */
export const waitFor = (name) => `until [ -f "$OUT/${name}" ]; do sleep 0.05; done`;
export const release = (repo, name) => repo.write({ [join(repo.outside, name)]: '' });
