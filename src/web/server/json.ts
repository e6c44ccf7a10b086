import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import * as z from 'zod/mini';
import { asInfraError, errorCode, KnownError, messageOf, Refusal } from '../../system/errors.ts';
import { shown } from '../../system/messages.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { decodeText, oneLine } from '../../system/text.ts';

/** All data leaves the server through here. */
export function maskedJson(value: unknown): string {
  return JSON.stringify(value, (_, field) => (typeof field === 'string' ? maskSecrets(field) : field));
}

export function send(c: Context, value: unknown, status: ContentfulStatusCode = 200): Response {
  return c.body(`${maskedJson(value)}\n`, status, { 'Content-Type': 'application/json; charset=utf-8' });
}

function statusFor(error: Error): ContentfulStatusCode {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof Refusal) return errorCode(error) === 'TASK_NOT_FOUND' ? 404 : 400;
  return asInfraError(error) ? 503 : 500;
}

export function explain(error: unknown): string {
  const known = error instanceof Refusal || error instanceof HTTPException ? error : asInfraError(error);
  return known?.message ?? `goal-loop hit a bug. Please report it. ${messageOf(error)}`;
}

export function sendError(error: Error, c: Context): Response {
  const status = statusFor(error);
  if (status === 500) process.stderr.write(`goal-loop hit a bug. Please report it.\n${error.stack}\n`);
  const cause = error.cause ?? asInfraError(error) ?? error;
  const { advice } = shown(cause instanceof KnownError ? cause.said : '');
  return c.req.path.startsWith('/api')
    ? send(c, { error: explain(error), advice }, status)
    : c.text(explain(error), status);
}

export function conflict(message: string, cause?: Error): HTTPException {
  return new HTTPException(409, { message, cause });
}

/** For work whose input is known to be good, so that a refusal is about the loop's state. */
export function orConflict<T>(work: Promise<T>): Promise<T> {
  return work.catch((error: Error) => {
    throw statusFor(error) === 400 ? conflict(error.message, error) : error;
  });
}

const NOT_TEXT = 'must be a string that is not empty';
const NOT_WHOLE = 'must be a whole number from 0 to 999999999';

export const text = z.string(NOT_TEXT).check(z.regex(/\S/, NOT_TEXT), z.regex(/^[^\0]*$/, 'must contain no NUL'));
export const anyText = z.string('must be a string').check(z.regex(/^[^\0]*$/, 'must contain no NUL'));
export const texts = z.array(text, 'must be a list of strings');
export const flag = z.boolean('must be true or false');
export const whole = z.int(NOT_WHOLE).check(z.gte(0, NOT_WHOLE), z.lte(999_999_999, NOT_WHOLE));

const MOST_BODY_BYTES = 256 << 10;

/** hono's own limit builds a Request, which fails unless its adapter may replace Node's globals. */
async function bodyText(c: Context): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (c.env as HttpBindings).incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MOST_BODY_BYTES)
      throw new HTTPException(413, { message: 'The body is over the limit of 256 KB. Shorten it.' });
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

/** No body is an empty object, and a null is a field that was not given. An unknown field is refused. */
export async function readBody<Shape extends z.core.$ZodShape>(
  c: Context,
  shape: Shape,
): Promise<z.output<z.ZodMiniObject<Shape, z.core.$strict>>> {
  const source = (await bodyText(c)).trim();
  let body: unknown;
  try {
    body = JSON.parse(source || '{}');
  } catch (error) {
    throw new Refusal(`The body is not JSON (${oneLine(messageOf(error))}). Send a JSON object.`);
  }
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    throw new Refusal('The body is not a JSON object. Send one.');
  const given = Object.entries(body).filter(([, value]) => value !== null);
  const unknown = given.find(([name]) => !Object.hasOwn(shape, name));
  if (unknown) {
    const known = Object.keys(shape).join(', ');
    const fix = known ? `The fields here are ${known}.` : 'This route takes none.';
    throw new Refusal(`The field ${JSON.stringify(oneLine(unknown[0], 80))} is not known. ${fix}`);
  }
  const { data, error } = z.strictObject(shape).safeParse(Object.fromEntries(given));
  if (error) throw new Refusal(`${error.issues[0]?.path.join('.')} ${error.issues[0]?.message}.`);
  return data;
}

/** A number in the path or the query. */
export function numberIn(name: string, written: string | undefined): number {
  if (/^\d{1,15}$/.test(written ?? '')) return Number(written);
  throw new Refusal(`${name} must be a whole number, not ${JSON.stringify(oneLine(written ?? '', 40))}.`);
}
