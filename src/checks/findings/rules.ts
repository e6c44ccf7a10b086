import { oneLine } from '../../system/text.ts';
import type { CommandResult } from '../command.ts';
import type { Diagnostic } from './diagnostic-forms.ts';

/** Where linters and compilers name the rule: before the message, or at the end of its line. */
const RULE = [
  /\b(TS\d+|[A-Z]{1,4}\d{3,4})\b/,
  /\b(lint\/[\w/]+)/,
  /[([]([\w@/:.-]*[a-z][\w@/:.-]*)[)\]]\s*$/i,
  /\s{2}([\w@/-]+)\s*$/,
];

/** What a linter prints where it can fix something itself, and the flag that has it do so. */
const FIX_FLAGS: [RegExp, string][] = [
  [/fixable with the .--fix. option/, '--fix'],
  [/\bFIXABLE\b|Run Prettier with --write/, '--write'],
  [/offenses? auto-?correctable/, '--autocorrect'],
];

/** The rule's name, or else the message without what differs from file to file. */
export function ruleOf({ text, path }: Diagnostic): string {
  const line = (text.split('\n')[0] ?? '').replace(path, '');
  const name = RULE.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
  return name ?? oneLine(line.replace(/^\S*\d\S*\s|(['"`]).*?\1|\d+/g, ''), 60);
}

export function fixCommandOf({ command, output }: CommandResult): string | undefined {
  const [, named] = /run `(cargo (clippy --)?fix[^`]*)`/.exec(output) ?? [];
  const flag = FIX_FLAGS.find(([sign]) => sign.test(output))?.[1];
  if (named || !flag || /[;&|]/.test(command)) return named;
  return /^npm (run|test)\b/.test(command) && !command.includes(' -- ')
    ? `${command} -- ${flag}`
    : `${command} ${flag}`;
}
