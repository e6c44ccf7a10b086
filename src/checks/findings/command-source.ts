import { shortHash } from '../../system/hash.ts';
import { clip, codeSpan, fenced, oneLine, parseJson, plain } from '../../system/text.ts';
import type { CommandResult } from '../command.ts';
import type { Finding, SourceResult } from './finding.ts';
import { listed, word } from './finding.ts';

type Fields = Record<string, unknown>;

const TEXT_BYTES = 4000;
const TITLES = ['title', 'summary', 'name', 'message', 'text'];
const BODIES = ['body', 'description'];
/** As `grep -n` and compilers start a line. */
const LOCATION = /^(?:\.\/)?([^\s:][^:]*):\d+(?::\d+)?:\s*/;
const OPENS_JSON = /^(?:\{\s*(?:"|$)|\[\s*(?:[{"]|$))/;

/** Undefined where the output is JSON that breaks off: its pieces would make nonsense cards. */
function itemsOf(stdout: string): unknown[] | undefined {
  const text = stdout.trim();
  const whole = parseJson(text);
  if (typeof whole === 'object') return [whole].flat();
  const lines = text.split('\n').map((line) => line.trim());
  const items = lines.flatMap((line) => (OPENS_JSON.test(line) || line === '[]' ? parseJson(line) : line));
  if (items.includes(undefined)) return undefined;
  // Beside JSON, a plain line is a banner such as npm's, not a finding.
  const objects = items.filter((item) => typeof item === 'object');
  return objects.length > 0 || lines.includes('[]') ? objects : items;
}

function firstOf(fields: Fields, names: string[]): string | undefined {
  const values = names.map((name) => fields[name]).filter((value) => ['string', 'number'].includes(typeof value));
  return values.map(String).find((value) => value.trim());
}

/** Ticket 7 of one tracker is not ticket 7 of another. A URL names the tracker even after the command is edited. */
function identityOf(fields: Fields, command: string): string[] | undefined {
  const url = firstOf(fields, ['html_url', 'web_url', 'url']);
  const id = firstOf(fields, ['id', 'number', 'key']);
  if (id) return [url?.split('/', 5).join('/') ?? command, id];
  return url ? [url] : undefined;
}

function textOf(fields: Fields): string {
  const body = firstOf(fields, BODIES);
  const rows = Object.entries(fields)
    .filter(([name, value]) => value !== null && value !== '' && !(BODIES.includes(name) && value === body))
    .map(([name, value]) => clip(`${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`, 500));
  return [rows.join('\n'), body].filter(Boolean).join('\n\n');
}

function describe(item: unknown, command: string): { identity: string[]; title: string; text: string } {
  if (typeof item !== 'object') {
    const line = String(item);
    return { identity: [line.replace(LOCATION, '$1:').replace(/\s+/g, ' ')], title: line, text: line };
  }
  const fields = item as Fields;
  const title = firstOf(fields, [...TITLES, ...BODIES]) ?? JSON.stringify(item);
  const identity = identityOf(fields, command) ?? [firstOf(fields, ['file', 'path']) ?? '', title];
  return { identity, title, text: textOf(fields) };
}

function toFinding(item: unknown, command: string): Finding {
  const { identity, title, text } = describe(item, command);
  const values = { command: codeSpan(oneLine(command)), text: fenced(clip(plain(text), TEXT_BYTES)) };
  return {
    source: 'command',
    fingerprint: shortHash('command', ...identity),
    ...word('command', title, values),
    files: [],
  };
}

function failureOf({ passed, ending, exitCode, output }: CommandResult): string | undefined {
  // This is how grep says that it found nothing.
  if (passed || (ending === 'exited' && exitCode === 1 && output === '')) return undefined;
  if (ending !== 'exited') return ending === 'timeout' ? 'timed out.' : 'did not finish.';
  return `failed with exit code ${exitCode}${output.trim() ? `: ${oneLine(output)}` : '.'}`;
}

/** A finding for each line, JSON line or item of a JSON array that the person's discovery commands printed. */
export function readCommandFindings(results: CommandResult[]): SourceResult {
  const findings = new Map<string, Finding>();
  const problems: string[] = [];
  for (const result of results) {
    const failure = failureOf(result);
    const items = failure ? undefined : itemsOf(result.stdout);
    if (!items) {
      const reason = failure ?? 'printed JSON that could not be read. Print one array, or one object a line.';
      problems.push(`${codeSpan(oneLine(result.command))} ${reason}`);
    }
    for (const item of items ?? []) {
      if (item === null || (typeof item === 'string' && !item.trim())) continue;
      const finding = toFinding(item, result.command);
      if (!findings.has(finding.fingerprint)) findings.set(finding.fingerprint, finding);
    }
  }
  return listed([...findings.values()], results.length, problems);
}
