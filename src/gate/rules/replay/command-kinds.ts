import { basename } from 'node:path';
import { simpleCommands } from '../../../config/shell.ts';

/** What a check does with the files: looks at their text, checks their form under its settings, or runs them. */
export type CommandKind = 'text' | 'lint' | 'run';

const TEXT_TOOL = /^([ef]?grep|rg|test|\[\[?|wc|cat|head|tail|sort|uniq|ls|find|jq|yq|git|cd|echo|exit|true|false)$/;
const LINTER =
  /lint|format|^(tsc|type-?check|prettier|biome|ruff|mypy|pyright|flake8|black|vet|clippy|(go)?fmt|goal-loop)$/;
const RUNNER = /^(-*tests?(:.*)?|vitest|jest|mocha|ava|tape?|pytest|unittest|rspec|bats)$/;

function kindOf(words: string[]): CommandKind {
  const names = words.map((word) => basename(word));
  if (TEXT_TOOL.test(names[0] ?? 'true')) return 'text';
  const lead = names.filter((name) => !name.startsWith('-')).slice(0, 3);
  const first = lead.find((name) => LINTER.test(name) || RUNNER.test(name)) ?? '';
  return LINTER.test(first) && !RUNNER.test(first) && !names.includes('--test') ? 'lint' : 'run';
}

export function commandKind(command: string): CommandKind {
  const inner = [...command.matchAll(/\$\(([^()]*)\)|`([^`]*)`/g)].map((match) => match[1] ?? match[2] ?? '');
  const kinds = [command, ...inner].flatMap(simpleCommands).map(({ words }) => kindOf(words));
  return kinds.length === 0 || kinds.includes('run') ? 'run' : kinds.includes('lint') ? 'lint' : 'text';
}

/** A one-line program that names a file is about that file, as in `node -p "require('./tsconfig.json')…"`. */
export function looksInto(command: string, path: string): boolean {
  return simpleCommands(command).some(({ words }) =>
    words.some(
      (word, index) => /^-[epc]$/.test(words[index - 1] ?? '') && word.includes('(') && word.includes(basename(path)),
    ),
  );
}

/** A chain without the parts that search these files, as in `grep -q no-var .eslintrc.yml && npm run lint`. */
export function withoutSearchesOf(command: string, paths: string[]): string {
  const isSearch = (part: string): boolean =>
    /^(! )?([ef]?grep|rg|jq|yq) /.test(part) &&
    commandKind(part) === 'text' &&
    paths.some((path) => part.includes(basename(path)));
  return command
    .split(' && ')
    .map((part) => (isSearch(part) ? 'true' : part))
    .join(' && ');
}
