import { readFileSync, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { detect } from 'jschardet';
import { Refusal } from './errors.ts';
import { mixedEncodings } from './mixed-encodings.ts';

/**
 * Decodes what editors save, and keeps line endings. jschardet stays at 3: 4 costs every command 50 MB and 100 ms.
 * It is shown spaces for control characters, since it rules out UTF-8 for a text with a colour code.
 */
export function decodeText(bytes: Buffer): string {
  const sample = bytes.toString('latin1').replace(/[^ -\xff]/g, ' ');
  const { encoding } = detect(sample, { detectEncodings: ['UTF-8', 'UTF-16LE', 'UTF-16BE', 'windows-1252'] });
  // Without `stream`, some versions of Node read Windows-1252 as Latin-1.
  return new TextDecoder(encoding ?? undefined).decode(bytes, { stream: true });
}

/** Reads a file that a person wrote, with LF line endings whatever it was saved with. */
export function readPersonsText(path: string, maxBytes: number): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Refusal(`${path} is not a file. Name a text file.`);
  if (stats.size > maxBytes) {
    throw new Refusal(`${path} is ${sizeOf(stats.size)}, over the limit of ${sizeOf(maxBytes)}. Shorten it.`);
  }
  const bytes = readFileSync(path);
  const fault = mixedEncodings(bytes);
  if (fault) throw new Refusal(`${path}:${fault.line}: ${fault.problem}`);
  return decodeText(bytes).replace(/\r\n?/g, '\n');
}

function sizeOf(bytes: number): string {
  return bytes >= 1 << 20 ? `${+(bytes / (1 << 20)).toFixed(1)} MB` : `${Math.ceil(bytes / 1024)} KB`;
}

/** Drops colour codes and control characters, so that other programs' text cannot drive a terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '');
}

/** The start of a text, in at most `maxBytes` of UTF-8. */
export function clip(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const start = Buffer.from(text.slice(0, maxBytes)).subarray(0, Math.max(0, maxBytes - 3));
  return `${start.toString().replace(/\uFFFD+$/, '')}…`;
}

/** The end of a text, in at most `maxBytes` of UTF-8. */
export function clipStart(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const end = Buffer.from(text.slice(-maxBytes)).subarray(3 - maxBytes);
  return `…${end.toString().replace(/^\uFFFD+/, '')}`;
}

export function oneLine(text: string, maxBytes = 200): string {
  return clip(plain(text).replace(/\s+/g, ' ').trim(), maxBytes);
}

function backticksAround(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

/** A Markdown code block that nothing in the text can close. */
export function fenced(text: string, info = ''): string {
  const fence = backticksAround(text, 3);
  return `${fence}${info}\n${text.replace(/\n$/, '')}\n${fence}`;
}

/** A Markdown code span that nothing in the text can close. */
export function codeSpan(text: string): string {
  const ticks = backticksAround(text, 1);
  const gap = text.startsWith('`') || text.endsWith('`') ? ' ' : '';
  return `${ticks}${gap}${text}${gap}${ticks}`;
}

/** One word for `sh`, whatever is in it. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** As in `src/app.js:12`. */
export function fileAndLine(file: string, line: number | null | undefined): string {
  return oneLine(line ? `${file}:${line}` : file, 300);
}

export function count(n: number, one: string, many = `${one}s`): string {
  return `${n} ${n === 1 ? one : many}`;
}

/** "a, b and 3 more". */
export function listSome(items: string[], most = 3): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

/** Undefined for a text that is not JSON. */
export function parseJson<T = unknown>(text: string): T | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
