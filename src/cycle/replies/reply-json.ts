import { type ParseError, parse } from 'jsonc-parser';
import { jsonrepair } from 'jsonrepair';

/** An object or a list of objects in a model's reply. */
export interface WrittenJson {
  written: string;
  start: number;
  /** With its keys in lower case. Undefined where it cannot be read. */
  value: unknown;
  /** False where its last bracket is missing, so that it may have been cut short. */
  isWhole: boolean;
  /** It lies within another that could be read. */
  isInner: boolean;
}

/** Each opening bracket may have the rest of the reply read, which a reply that is all brackets would make slow. */
const MOST_CHARS_READ = 2 << 20;

const COMMENTS = String.raw`(?:\s|//[^\n]*\n|/\*[^*]*\*/)*`;
const START = new RegExp(String.raw`\{(?=${COMMENTS}(?:["'“]|\w+\s*:))|\[(?=${COMMENTS}\{)`, 'g');
/** Brackets, and the strings and comments whose own brackets do not count. An apostrophe begins no string. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|'(?<=[{[,:]\s*').*?'(?=\s*[,:}\]])|(?<=[\s,])\/\/[^\n]*|\/\*.*?\*\/|[{}[\]]/gs;

function endOfValue(text: string, start: number): number | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(TOKEN)) {
    if (token === '{' || token === '[') depth++;
    else if ((token === '}' || token === ']') && --depth === 0) return start + index + 1;
  }
  return undefined;
}

function withPlainKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const plainKey = (key: string): string => key.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [plainKey(key), field]));
}

function read(written: string): unknown {
  // A backslash that escapes nothing was meant as one, as in a pattern or a path. The library would drop it.
  const escaped = written.replace(/\\(u[\da-fA-F]{4}|["'\\/bfnrt])?/g, (whole, known) => (known ? whole : '\\\\'));
  const withoutBreaks = (token: string): string =>
    token.startsWith('"') ? token.replaceAll('\n', '\\n').replaceAll('\t', '\\t') : token;
  try {
    // A repair guesses where a string ends, and can misread a sound one. So it gets only what is not JSON with comments.
    const errors: ParseError[] = [];
    const exact: unknown = parse(escaped.replace(TOKEN, withoutBreaks), errors, { allowTrailingComma: true });
    return JSON.parse(errors.length === 0 ? JSON.stringify(exact) : jsonrepair(escaped), withPlainKeys);
  } catch {
    return undefined;
  }
}

/** The JSON in a reply, as models write it: among prose, with comments, stray commas or other quotes. */
export function jsonIn(text: string): WrittenJson[] {
  const lastBracket = Math.max(text.lastIndexOf('}'), text.lastIndexOf(']'));
  const found: Omit<WrittenJson, 'isInner'>[] = [];
  let charsRead = 0;
  // From the end, since that is where the answer most often is.
  for (const { index: start } of [...text.matchAll(START)].reverse()) {
    const end = endOfValue(text, start);
    const written = text.slice(start, end ?? (lastBracket > start ? lastBracket + 1 : undefined));
    found.push({ written, start, value: read(written), isWhole: end !== undefined });
    charsRead += (end ?? text.length) - start;
    if (charsRead > MOST_CHARS_READ) break;
  }
  let readUpTo = 0;
  return found.reverse().map((json) => {
    const isInner = json.start < readUpTo;
    if (json.isWhole && json.value !== undefined) readUpTo = Math.max(readUpTo, json.start + json.written.length);
    return { ...json, isInner };
  });
}
