import { errorCode } from '../../system/errors.ts';
import { clip } from '../../system/text.ts';
import { escapeMarkup, fullText, type Milestone } from './milestone.ts';

const TIMEOUT_SECONDS = 5;
/** Discord refuses more than 2,000 characters. */
const TEXT_BYTES = 1900;

/** The URL is itself the secret, so no message here repeats it. */
function urlOf(webhook: string): URL {
  const variable = /^\$\{?(\w+)\}?$/.exec(webhook.trim())?.[1];
  const written = variable ? process.env[variable] : webhook;
  if (!written) throw new Error(`$${variable} is not set. Export it before the loop starts.`);
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') {
    throw new Error(`${variable ? `$${variable}` : 'its value'} is not an http or https URL.`);
  }
  return url;
}

/** Slack reads `text` and Discord reads `content`; each ignores the other's keys. */
function bodyOf(milestone: Milestone): string {
  const text = clip(fullText(milestone).replace(/@(?=everyone|here|channel)/g, '@\u200b'), TEXT_BYTES);
  const { kind: event, project } = milestone;
  return JSON.stringify({ text: escapeMarkup(text), content: text, allowed_mentions: { parse: [] }, event, project });
}

function reasonOf(error: unknown): string {
  if (error instanceof Error && error.name === 'TimeoutError') return `no answer in ${TIMEOUT_SECONDS} seconds`;
  return (error instanceof Error && errorCode(error.cause)) || 'the request could not be sent';
}

export async function notifyWebhook(webhook: string, milestone: Milestone): Promise<void> {
  const url = urlOf(webhook);
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'user-agent': 'goal-loop' },
    body: bodyOf(milestone),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
  }).catch((error: unknown) => {
    throw new Error(`${url.host}: ${reasonOf(error)}.`);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`${url.host} answered with status ${response.status}.`);
}
