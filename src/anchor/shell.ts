import { type ParseEntry, parse } from 'shell-quote';

/** Stands in a word for what only the shell can know: a variable or a command's output. */
export const UNKNOWN = '\uFFFF';

export interface SimpleCommand {
  /** The program, then its arguments. */
  words: string[];
  assignments: string[];
  /** The operators on either side, such as `&&` or `|`; empty at the ends. */
  before: string;
  after: string;
}

const KEYWORDS = new Set(['!', '{', '}', 'if', 'then', 'elif', 'else', 'fi', 'while', 'until', 'do', 'done', 'time']);
const QUOTED_OR_BREAK = /'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\[\s\S]|(?<=^|\s)#.*|\n|#|(?<=^|\s)\d(?=[<>])/g;

/** shell-quote knows no line ends, takes any # for a comment, and takes the 2 of 2>&1 for a word. */
function onOneLine(script: string): string {
  return script.replace(QUOTED_OR_BREAK, (match, offset: number) => {
    if (match === '\n') return ' ; ';
    if (match === '#' && /\S/.test(script[offset - 1] ?? '')) return "'#'";
    return match === '\\\n' || /^[#\d]/.test(match) ? '' : match;
  });
}

function entriesOf(script: string): ParseEntry[] {
  try {
    // What follows a here-document's start may be any text.
    return parse(onOneLine(script.replace(/(<<.*)\n[\s\S]*/, '$1')), () => UNKNOWN);
  } catch {
    return [];
  }
}

/** The commands in a line or script of `sh`, as far as they can be told without running it. */
export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let current: SimpleCommand = { words: [], assignments: [], before: '', after: '' };
  let redirected = false;
  for (const entry of [...entriesOf(script), { op: '' }]) {
    const word = typeof entry === 'string' ? entry : 'pattern' in entry ? entry.pattern : undefined;
    if (word === undefined) {
      const op = typeof entry === 'object' && 'op' in entry ? entry.op : ';';
      redirected = /[<>]/.test(op);
      if (redirected || (op === ';' && current.words.length + current.assignments.length === 0)) continue;
      if (current.words.length + current.assignments.length > 0) commands.push({ ...current, after: op });
      current = { words: [], assignments: [], before: op, after: '' };
    } else if (redirected) redirected = false;
    else if (current.words.length > 0) current.words.push(word);
    else if (/^\w+=/.test(word)) current.assignments.push(word);
    else if (!KEYWORDS.has(word)) current.words.push(word);
  }
  return commands;
}
