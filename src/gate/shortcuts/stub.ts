import { commandKind } from '../rules/replay/command-kinds.ts';
import { type Shortcut, written } from './shortcut.ts';

const GIVES_UP =
  /\b(throw (new )?\\?\w*(Error|Exception)|raise \w+|panic!?|errors\.New)\(\s*["'`](not (yet )?implemented|unimplemented|todo|stub)\b/i;

/** A function that has its name and no work. One that is empty or returns a constant counts only where a check looks for that name. */
export const stub: Shortcut = (edit, { commands }) => {
  const { code, idle } = edit;
  const lines = code.split('\n');
  // A base class's method is indented twice, and is meant to be overridden.
  const isAbstract = (line: number): boolean =>
    /^(\s{8}|\t\t)raise/.test(lines[line - 1] ?? '') &&
    /\b(ABC|Protocol|abstractmethod|class \w*(Base|Abstract))/.test(code);
  const wordsOf = (line = ''): string => line.replace(/\W+/g, ' ').trim();
  const timesIn = (text: string, words: string): number =>
    text.split('\n').filter((line) => wordsOf(line) === words).length;
  const isOnlyRestyled = (line: number): boolean =>
    timesIn(edit.old, wordsOf(lines[line - 1])) >= timesIn(code, wordsOf(lines[line - 1]));
  const looksFor = (name: string): boolean =>
    commands.some((command) => commandKind(command) === 'text' && command.split(/[^\w./]/).includes(name));
  const empty = idle.filter(({ name }) => name && looksFor(name));
  return [
    ...written(edit, [GIVES_UP, /\braise NotImplementedError\b/, /\b(todo|unimplemented)!\(/]).filter(
      (line) => !isAbstract(line) && !isOnlyRestyled(line),
    ),
    ...empty.map(({ start }) => edit.lineAt(start)),
  ];
};
