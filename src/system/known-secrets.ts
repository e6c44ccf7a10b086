import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { execaSync } from 'execa';
import { type Variable, variablesInFiles } from './env-files.ts';
import { ifPresent } from './files.ts';
import { findRepository } from './repository.ts';
import { secretsOf } from './secret-variables.ts';

/*
 * The secrets of this process's environment and of the project's `.env` files. They are held in memory only, so each
 * process finds them for itself.
 */

export interface SecretsProject {
  /** The person's checkout. */
  root: string;
  /** The loop's folder. */
  anchor?: string;
  startingCommit?(): string | undefined;
}

/** The engine refuses a pattern for a much longer value. */
const LONGEST_CHARS = 500;
const LEAST_REST_MS = 200;
/** In a large project, searching for `.env` files takes no more than one part in this many of the time. */
const REST_PER_SEARCH = 50;

const hex = (code: number, digits: number): string =>
  code
    .toString(16)
    .padStart(digits, '0')
    .replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/** A character as it is, after the backslashes of JSON, a shell or Markdown, as `\uXXXX`, and URL-encoded. */
function spellingsOf(character: string): string {
  const units = character.split('').map((unit) => unit.charCodeAt(0));
  const itself = units.map((unit) => `\\u${unit.toString(16).padStart(4, '0')}`).join('');
  const inJson = units.map((unit) => `\\\\{1,4}u${hex(unit, 4)}`).join('');
  const inUrl = [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join('');
  return `(?:\\\\{0,3}${itself}|${inJson}|${inUrl})`;
}

/** Lines get joined, indented and escaped on the way. */
const ANY_GAP = String.raw`(?:[\s+]|\\{1,4}[nrt]|%(?:20|0[9AaDd]))+`;

function patternOf(value: string): RegExp {
  const source = value.replace(/((?:\s|\\n)+)|[^A-Za-z\d]/gu, (found, gap) => (gap ? ANY_GAP : spellingsOf(found)));
  return new RegExp(source, 'g');
}

function gitSays(root: string, args: string[], input: string): string {
  const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined };
  // On stdin, since every user of the machine can read a program's arguments.
  return execaSync('git', args, { cwd: root, env, input: `${input}\n`, reject: false }).stdout ?? '';
}

/** A value that the starting commit holds is public, and so is one that names a file, a commit or the loop. */
function belongsTo({ root, anchor = root, startingCommit }: SecretsProject, value: string): boolean {
  if (root.includes(value) || anchor.includes(value) || existsSync(resolve(root, value))) return true;
  if (!findRepository(root)) return false;
  if (/^[\w./-]+$/.test(value) && / commit \d+$/.test(gitSays(root, ['cat-file', '--batch-check'], value))) return true;
  // Git takes each line for a pattern, and the lines of a long one may be escaped in the file.
  const lines = value.split(/\n|\\n/).filter((line) => line.trim());
  const search = ['grep', '--all-match', '-l', '-F', '-f', '-', startingCommit?.() ?? 'HEAD', '--'];
  return gitSays(root, search, lines.join('\n')) !== '';
}

export class KnownSecret {
  readonly pattern: RegExp;
  private isPublic: boolean | undefined;

  /** `name` is that of a variable that has it. */
  constructor(
    readonly name: string,
    readonly value: string,
  ) {
    this.pattern = patternOf(value);
  }

  /** This may start git, so ask only once the value has turned up in a text. */
  isConfirmed(): boolean {
    this.isPublic ??= project !== undefined && belongsTo(project, this.value);
    return !this.isPublic;
  }

  isIn(text: string): boolean {
    return text.search(this.pattern) >= 0 && this.isConfirmed();
  }
}

let project: SecretsProject | undefined;
/** Longest first, so that one inside another does not leave the rest of that to be read. */
let secrets: KnownSecret[] = [];
let nextSearchAt = 0;

/** Until this is called, the project is the repository around the current folder. Of its loops, the first counts. */
export function watchSecretsOf(next: SecretsProject): void {
  if (project?.root === next.root && project.anchor) return;
  project = next;
  secrets = [];
  nextSearchAt = 0;
}

/** A long value is known as several of about one length, so that none is short enough to be ordinary text. */
function partsOf(value: string): string[] {
  const count = Math.ceil(value.length / LONGEST_CHARS);
  const size = value.length / count;
  return Array.from({ length: count }, (_, index) =>
    value.slice(Math.round(index * size), Math.round((index + 1) * size)).trim(),
  );
}

function add(variable: Variable): void {
  for (const value of secretsOf(variable).flatMap(partsOf)) {
    if (value && !secrets.some((known) => known.value === value)) secrets.push(new KnownSecret(variable.name, value));
  }
}

/** Reads the environment and the files now. A value that they no longer have stays a secret. */
export function refreshSecrets(): void {
  const started = performance.now();
  project ??= ifPresent(() => findRepository('.'));
  for (const [name, value = ''] of Object.entries(process.env)) add({ name, value });
  for (const variable of project ? variablesInFiles(project.root) : []) add(variable);
  secrets.sort((a, b) => b.value.length - a.value.length);
  const ended = performance.now();
  nextSearchAt = ended + Math.max(LEAST_REST_MS, (ended - started) * REST_PER_SEARCH);
}

/** The person may add one while a loop runs, so they are read again from time to time. */
export function knownSecrets(): KnownSecret[] {
  if (performance.now() >= nextSearchAt) refreshSecrets();
  return secrets;
}
