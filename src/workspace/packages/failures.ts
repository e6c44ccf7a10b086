import { InfraError } from '../../system/errors.ts';

/** A package registry cannot be reached. No step is to blame. */
export class RegistryOutage extends InfraError {}

const NO_ADDRESS =
  /\b(ENOTFOUND|EAI_AGAIN)\b|(could ?n.t|could not) resolve (host|proxy)|failure in name resolution|name or service not known|nodename nor servname|no such host|unknown host|dns error/i;
const BUSY = '(429|5\\d\\d)';

/** How package managers say that the network or the server failed, and not that a package is missing. */
const UNREACHABLE = new RegExp(
  [
    // The system's names for it.
    '\\b(ECONN(REFUSED|RESET)|E(SOCKET)?TIMEDOUT|E(HOST|NET)UNREACH)\\b',
    // No connection.
    'connection ?(refused|reset|closed|aborted|timed out|error)|network is unreachable|socket hang up',
    '(could ?n.t|could not|failed to|unable to) (connect|reach host)|all attempts to connect|error sending request',
    'trouble with your network|(read|request|operation) timed out|i/o timeout|handshake timeout',
    NO_ADDRESS.source,
    // An answer that says to come back later.
    'too many requests|service unavailable|bad gateway|gateway time-?out|internal server error',
    `(\\bE|FETCH_|\\bgot |too many |status(?: code)?:? |HTTP/[\\d.]+ |GET \\S+ - )${BUSY}\\b`,
  ].join('|'),
  'i',
);

const hostsIn = (text: string): string[] => text.match(/(?<=:\/\/(?:[^\s/@]+@)?)[\w.-]+(?=[:/\s"']|$)/g) ?? [];

/**
 * The line of a failed install's output that shows an outage. A host that has no address, and that only the step's
 * manifests name, is no registry that is down: the step may have made it up.
 */
export function outageIn(output: string, manifests: { now: string; earlier: string | undefined }): string | undefined {
  const cause = output.split('\n').findLast((line) => UNREACHABLE.test(line));
  if (!cause || manifests.earlier === undefined) return cause;
  const known = hostsIn(manifests.earlier);
  const isStepsOwn = (host: string): boolean => !known.includes(host) && output.includes(host);
  return hostsIn(manifests.now).some(isStepsOwn) && NO_ADDRESS.test(output) ? undefined : cause;
}

/** Those of the sandbox's messages that explain a failure. It also reports writes that a manager does well without. */
export function blocksBehind(output: string, blocked: string[]): string[] {
  const wasRefused = /EROFS|EPERM|EACCES|read-only file system|not permitted|permission denied/i.test(output);
  return blocked.filter((message) => wasRefused || !message.includes('blocked a write'));
}
