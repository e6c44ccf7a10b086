import { type ParseEntry, parse } from 'shell-quote';

export interface SimpleCommand {
  /** The program, then its arguments. A `$` stands for what only the shell can know, such as a variable. */
  words: string[];
  assignments: string[];
  /** The files that its output is sent to. */
  outputs: string[];
  /** The operators on either side, such as `&&` or `|`; empty at the ends. */
  before: string;
  after: string;
}

const KEYWORDS = new Set(['!', '{', '}', 'if', 'then', 'elif', 'else', 'fi', 'while', 'until', 'do', 'done', 'time']);
const HERE_DOCUMENT = /(<<-?\s*(['"]?)\\?([\w.-]+)\2[^\n]*\n)(?:.*?\n)??\t*\3(?=\n|$)/gs;
const QUOTED_OR_SPECIAL = /'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\[\s\S]|(?<=^|\s)#.*|[\n#]|`[^`]*`|>\||(?<=^|\s)\d(?=[<>])/g;

/** shell-quote knows no line ends, backticks or `>|`, takes any # for a comment, and takes the 2 of 2>&1 for a word. */
function onOneLine(script: string): string {
  return script.replace(QUOTED_OR_SPECIAL, (match, offset: number) => {
    if (match === '\n') return ' ; ';
    if (match === '>|') return '>';
    if (match.startsWith('`')) return `$(${onOneLine(match.slice(1, -1))})`;
    if (match === '#' && /\S/.test(script[offset - 1] ?? '')) return "'#'";
    return match === '\\\n' || /^[#\d]/.test(match) ? '' : match;
  });
}

function entriesOf(script: string): ParseEntry[] {
  try {
    return parse(onOneLine(script.replace(HERE_DOCUMENT, '$1')), () => '$');
  } catch {
    return [];
  }
}

/** The commands in a line or script of `sh`, as far as they can be told without running it. */
export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let current: SimpleCommand = { words: [], assignments: [], outputs: [], before: '', after: '' };
  let redirection = '';
  for (const entry of [...entriesOf(script), { op: '' }]) {
    const word = typeof entry === 'string' ? entry : 'pattern' in entry ? entry.pattern : undefined;
    if (word === undefined) {
      const op = typeof entry === 'object' && 'op' in entry ? entry.op : ';';
      const isEmpty = current.words.length + current.assignments.length + current.outputs.length === 0;
      redirection = /^[<>]+[&-]?$/.test(op) ? op : '';
      if (redirection || (op === ';' && isEmpty)) continue;
      if (!isEmpty) commands.push({ ...current, after: op });
      current = { words: [], assignments: [], outputs: [], before: op, after: '' };
    } else if (redirection) {
      if (redirection.startsWith('>')) current.outputs.push(word);
      redirection = '';
    } else if (current.words.length > 0) current.words.push(word);
    else if (/^\w+=/.test(word)) current.assignments.push(word);
    else if (!KEYWORDS.has(word)) current.words.push(word);
  }
  return commands;
}
