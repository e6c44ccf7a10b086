import { useEffect, useState } from 'preact/hooks';
import { onPage } from './messages.ts';

const token = new URLSearchParams(location.search).get('token') ?? '';

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export async function call<Answer = { message?: string }>(
  method: string,
  path: string,
  body?: object,
): Promise<Answer> {
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
  const response = await fetch(`/api${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new ApiError('The server does not answer. See whether goal-loop serve is still running.', 0);
  });
  const answer = await response.json();
  if (!response.ok) throw new ApiError(onPage(answer.advice ?? answer.error), response.status);
  return answer;
}

export function pathOf(project: string, ...parts: (string | number)[]): string {
  return ['/loops', encodeURIComponent(project), ...parts].join('/');
}

/** For an element that cannot send a header. */
export function urlOf(path: string): string {
  return `/api${path}?${new URLSearchParams({ token })}`;
}

export function openStream(project: string): EventSource {
  return new EventSource(`/api/stream?${new URLSearchParams({ project, token, beat: '' })}`);
}

/** Asks again whenever `version` changes, and keeps the earlier answer for the same path until then. */
export function useFetched<Answer>(path: string, version = '', body?: object): { data?: Answer; error?: string } {
  const [result, setResult] = useState<{ path?: string; data?: Answer; error?: string }>({});
  useEffect(() => {
    let wanted = true;
    call<Answer>(body ? 'POST' : 'GET', path, body).then(
      (data) => wanted && setResult({ path, data }),
      (error: Error) => wanted && setResult({ path, error: error.message }),
    );
    return () => {
      wanted = false;
    };
  }, [path, version]);
  return result.path === path ? result : {};
}
