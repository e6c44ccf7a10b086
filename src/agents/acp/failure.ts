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
    kindOfWords(said);
  return failure(kind ?? 'crash', said, hintedReset(said));
}
