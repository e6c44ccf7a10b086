import { dirname } from 'node:path';
import { clip, clipStart, count, listSome } from '../../system/text.ts';
import { readDiagnostics } from './diagnostic-forms.ts';

/** The surest sign first. A build that lists "error-utils" among its units must not drown out the one error. */
const SIGNS = [
  /(error|exception|fatal|failed|failure|panic(ked)?)\b(:|\[| [A-Z]+\d| at\b|!)|^\W*(error|fail(ed)?|fatal)\b(?![-_./])|^\s*(not ok|E {2}|[✖✗✕×●] )|^Traceback|^\s+\d+:\d+\s+error\s|^\S+:\d+:\d+:? (?!warning|note)|undefined reference|not found$/i,
  /\b(errors?|fail(s|ed|ure|ing)?|cannot|undefined|denied|missing)\b/i,
];
const PASSES = /^\s*(ok\b|[✓✔]|PASS|# Subtest|warning\b)|\b(0|no) (errors?|fail)|\bfail(ed)?:? 0\b/i;
const LINES_AFTER = 4;

/** "12 errors: a.ts (9), b.ts (3)". Absolute paths lose the folder that they share. */
export function countsByFile(files: string[], noun: string): string {
  const counts = new Map<string, number>();
  let shared = files[0]?.startsWith('/') ? `${dirname(files[0])}/` : '';
  while (shared.length > 1 && !files.every((file) => file.startsWith(shared))) shared = shared.replace(/[^/]*\/$/, '');
  for (const file of files) counts.set(file, (counts.get(file) ?? 0) + 1);
  const sorted = [...counts]
    .sort(([, a], [, b]) => b - a)
    .map(([file, n]) => `${clipStart(shared.length > 1 ? file.slice(shared.length) : file, 80)} (${n})`);
  return `${count(files.length, noun)}: ${listSome(sorted, 8)}`;
}

function errorLines(lines: string[]): number[] {
  for (const sign of SIGNS) {
    const found = lines.flatMap((line, index) => (sign.test(line) && !PASSES.test(line) ? index : []));
    if (found.length > 0) return found;
  }
  return [];
}

/** Whether a failure has an error that another's output lacks. Numbers, such as times and lines, and ids do not count. */
export function hasNewError(output: string, other: string): boolean {
  const shapesIn = (text: string): string[] =>
    text.split('\n').map((line) => line.replace(/[\da-f]*\d[\da-f.]*/gi, '0').trim());
  const [own, known] = [shapesIn(output), new Set(shapesIn(other))];
  return errorLines(output.split('\n')).some((index) => !known.has(own[index] ?? ''));
}

/** The one line that says best why a command failed. */
export function causeIn(output: string): string {
  const lines = output.trim().split('\n');
  return lines.at(errorLines(lines)[0] ?? -1) ?? '';
}

/** As many error lines as fit, and in the room that is left, the lines around them. */
function pickLines(lines: string[], errors: number[], bytes: number): number[] {
  const picked = new Set<number>();
  let left = bytes;
  const pick = (index: number, reserve: number): void => {
    const size = Buffer.byteLength(lines[index] ?? '') + 3;
    if (picked.has(index) || !lines[index]?.trim() || size > left - reserve) return;
    picked.add(index);
    left -= size;
  };
  for (const index of errors) pick(index, picked.size === 0 ? 0 : bytes / 3);
  for (const index of [...picked]) for (let offset = -1; offset <= LINES_AFTER; offset++) pick(index + offset, 0);
  for (const index of errors) pick(index, 0);
  return [...picked].sort((a, b) => a - b);
}

/** A failure's output in at most `bytes`: its errors' count by file, their lines wherever they are, and its end. */
export function excerptOf(output: string, bytes: number): string {
  const paths = readDiagnostics(output).flatMap(({ path, warning }) =>
    warning || !/^\S+\.\w+$/.test(path) ? [] : path,
  );
  const counts = paths.length > 1 ? `${clip(countsByFile(paths, 'error'), Math.floor(bytes / 4))}\n` : '';
  const room = bytes - Buffer.byteLength(counts);
  if (Buffer.byteLength(output) <= room) return `${counts}${output}`;
  const lines = output.split('\n').map((line) => clip(line, Math.min(300, Math.floor(room / 2))));
  const picked = pickLines(lines, errorLines(lines), Math.floor(room * 0.8));
  const errors = picked
    .map((index, at) => `${at > 0 && picked[at - 1] !== index - 1 ? '…\n' : ''}${lines[index]}\n`)
    .join('');
  const rest = output
    .split('\n')
    .slice((picked.at(-1) ?? -1) + 1)
    .join('\n');
  return `${counts}${errors}${clipStart(rest, Math.min(room - Buffer.byteLength(errors), picked.length > 0 ? Math.floor(room / 4) : room))}`;
}
