import { commandKind } from '../rules/replay/command-kinds.ts';
import { CONSTANT, type Shortcut, written, wroteBetween } from './shortcut.ts';

const GIVES_UP =
  /\b(throw (new )?\w*Error|raise \w+|panic!?|errors\.New)\(\s*["'`](not (yet )?implemented|unimplemented|todo|stub)\b/i;
/** Group 1 or 2 is the name. */
const HEAD =
  /\b(?:(?:function|def|func|fn) (\w+)|(\w+)\s*=\s*(?:async )?(?:function ?)?)(?:\([^()]*\)|\w+(?= =>))[^{;\n]*?/
    .source;
const BODY = `\\{\\s*(?:return(?: ${CONSTANT})?;?\\s*)?\\}|(?:=> ?${CONSTANT};?|:\\s*(?:pass|\\.\\.\\.|return(?: ${CONSTANT})?))[ \\t]*$`;
const EMPTY_FUNCTION = new RegExp(`${HEAD}(?:${BODY})`, 'gm');

/** A function that has its name and no work. One that is empty or returns a constant counts only where a check looks for that name. */
export const stub: Shortcut = (edit, { commands }) => {
  const { code, bare } = edit;
  const lines = code.split('\n');
  // A base class's method is indented twice, and is meant to be overridden.
  const isAbstract = (line: number): boolean =>
    /^(\s{8}|\t\t)raise/.test(lines[line - 1] ?? '') &&
    /\b(ABC|Protocol|abstractmethod|class \w*(Base|Abstract))/.test(code);
  const empty = [...bare.matchAll(EMPTY_FUNCTION)].filter(
    ({ 0: all, 1: declared, 2: assigned = declared ?? '', index }) =>
      commands.some((command) => commandKind(command) === 'text' && command.split(/[^\w./]/).includes(assigned)) &&
      wroteBetween(edit, index, index + all.length),
  );
  return [
    ...written(edit, [GIVES_UP, /\braise NotImplementedError\b/, /\b(todo|unimplemented)!\(/]).filter(
      (line) => !isAbstract(line),
    ),
    ...empty.map(({ index }) => edit.lineAt(index)),
  ];
};
