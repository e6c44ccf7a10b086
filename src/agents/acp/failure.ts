import type { AgentFailure } from '../agent.ts';
import { failure, hintedReset, kindOfStatus, kindOfWords } from '../failure.ts';

const AUTH_REQUIRED = -32000;

/** The protocol has no error for a limit, so each agent has a word of its own in the error's data. */
const KINDS: [RegExp, AgentFailure['kind']][] = [
  [/^(rate_limit|usageLimitExceeded)$/, 'limit'],
  [/^(authentication_failed|unauthorized|ProviderAuthError)$/, 'sign-in'],
  [/^billing_error$/, 'billing'],
  [/^(overloaded|server_error|serverOverloaded|internalServerError)$/, 'overload'],
];

/** Cursor's words, and Copilot's, where they give no HTTP status. */
const WORDINGS: [RegExp, AgentFailure['kind']][] = [
  [/resource.exhausted|(rate|usage).limit/i, 'limit'],
  [/unauthenticated|unauthorized|authentication failed/i, 'sign-in'],
  [/could not connect|connection stalled|ENOTFOUND|ETIMEDOUT|ECONN[A-Z]+/i, 'network'],
  [/\bRetriableError|service unavailable/i, 'overload'],
];
const STATUS_IN_WORDS = /(?:error:|HTTP|status(?: code)?:?) ([45]\d\d)\b/i;

/** The words go first, since an account without credit is answered with a 429 too. */
function kindOfText(text: string): AgentFailure['kind'] | undefined {
  return (
    kindOfWords(text) ??
    kindOfStatus(Number(STATUS_IN_WORDS.exec(text)?.[1])) ??
    WORDINGS.find(([wording]) => wording.test(text))?.[1]
  );
}

export interface RpcError {
  code?: number;
  message: string;
  data?: unknown;
}

export function failureOfError({ code, message, data }: RpcError): AgentFailure {
  const { errorKind, codexErrorInfo, errorName, statusCode, details, message: more } = Object(data);
  const said = [message, ...[details, more].filter((text) => typeof text === 'string' && !message.includes(text))].join(
    ': ',
  );
  const kind =
    (code === AUTH_REQUIRED ? 'sign-in' : undefined) ??
    KINDS.find(([word]) => word.test(`${errorKind ?? codexErrorInfo ?? errorName}`))?.[1] ??
    kindOfStatus(Number(statusCode ?? code)) ??
    kindOfText(said);
  return failure(kind ?? 'crash', said, hintedReset(said));
}

/** What the agent last sent, and what is known of the model's part in the turn. */
export interface LastWords {
  text: string;
  calledTools: boolean;
  hasTokens: boolean;
}

/** Keys of the JSON that a brief asks for, which only a model writes. */
const REPORT_KEY = /"(summary|findings)"\s*:/;

/**
 * Copilot and Cursor end a failed turn like any other, and send their error as the last piece of the reply. A model's
 * own words must not be taken for that.
 */
export function failureOfLastWords({ text, calledTools, hasTokens }: LastWords): AgentFailure | undefined {
  const said = text.trim();
  // With no tool call there was one request, and tokens mean that the model answered it.
  const isModels = REPORT_KEY.test(said) || (hasTokens && !calledTools);
  if (!said.startsWith('Error: ') || isModels) return undefined;
  // Work that was done is judged, unless the error is known for an outage.
  const kind = kindOfText(said) ?? (calledTools ? undefined : 'crash');
  return kind && failure(kind, said, hintedReset(said));
}
