import { readFileSync, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { Refusal } from './errors.ts';

/** Decodes what editors save: UTF-8 or UTF-16, with or without a BOM, or a Windows code page. Keeps line endings. */
export function decodeText(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return new TextDecoder('utf-16le').decode(bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return new TextDecoder('utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/** Reads a file that a person wrote, with LF line endings whatever it was saved with. */
export function readPersonsText(path: string, maxBytes: number): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Refusal(`${path} is not a file. Name a text file.`);
  if (stats.size > maxBytes) {
    throw new Refusal(`${path} is ${sizeOf(stats.size)}, over the limit of ${sizeOf(maxBytes)}. Shorten it.`);
  }
  return decodeText(readFileSync(path)).replace(/\r\n?/g, '\n');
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

export function count(n: number, one: string, many = `${one}s`): string {
  return `${n} ${n === 1 ? one : many}`;
}

/** "a, b and 3 more". */
export function listSome(items: string[], most = 3): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
