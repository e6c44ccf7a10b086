import { type ListItem, wordsOf } from '../../src/config/markdown.ts';
import { simpleCommands } from '../../src/config/shell.ts';
import { shellWord } from '../../src/system/text.ts';

const PASSES =
  /^(must |should )?(pass(es)?|succeeds?|is green|be green|(exits?|returns?)( with)?( exit)?( code| status)? `?(0|zero)`?)?$/i;
const EMPTY =
  /^(must |should )?((returns?|prints?|finds?|outputs?) (empty|nothing|no (matches|output|results))|is empty)$/i;
const PRINTS = /^(?:must |should )?(returns?|prints?|outputs?|contains?) (?:`([^`]+)`|"([^"]+)"|(\d+))$/i;
/** Words before a command that set a condition, which its exit code may know nothing of. */
const CONDITION =
  /[<>≤≥%]|\b\d|\b(under|over|below|above|least|most|less|more|fails?|not|empty|nothing|output|prints?)\b/i;

function looksLikeCommand(text: string): boolean {
  return /\s|^\.{0,2}\//.test(text) || /^(make|pytest|tox|jest|vitest|mocha|tsc|mypy|rspec|ctest)$/.test(text);
}

/** Whether the command's exit code says nothing of what came before its last pipe, or of a count. */
function onlyPrints(command: string): boolean {
  const last = simpleCommands(command).findLast(({ words }) => words.length > 0);
  return (
    last?.before === '|' || /^(wc |(git )?([ef]?grep|rg) (.* )?(-[a-zA-Z]*c|--count))/.test(last?.words.join(' ') ?? '')
  );
}

function emptyCheck(command: string): string {
  // Its errors count as output, or a search of a folder that is not there would pass.
  return `test -z "$( (${command}) 2>&1 )"`;
}

/**
 * A check in prose, such as "`grep -c x f` returns `0`", as a command that passes on exit 0. Where the words
 * say more than can be told for sure the answer is undefined: a wrong guess would end a loop too early.
 */
export function commandFromProse({ inline, blocks }: Pick<ListItem, 'inline' | 'blocks'>): string | undefined {
  const at = inline.findIndex(({ type, content }) => type === 'code_inline' && looksLikeCommand(content.trim()));
  const [block, second] = blocks;
  if (block !== undefined)
    return second || at >= 0 || CONDITION.test(wordsOf(inline)) ? undefined : block.trim() || undefined;
  const command = inline[at]?.content.trim();
  if (!command) return undefined;
  const claim = wordsOf(inline.slice(at + 1)).replace(/^[\s:,—–-]+|\.$/g, '');
  if (EMPTY.test(claim)) return emptyCheck(command);
  if (claim === '' && CONDITION.test(wordsOf(inline.slice(0, at)))) return undefined;
  const [, verb = '', ...values] = claim.match(PRINTS) ?? [];
  const value = values.find(Boolean);
  if (PASSES.test(claim) && !(value && onlyPrints(command))) return command;
  if (!value) return undefined;
  if (/^contain/i.test(verb)) return `(${command}) | grep -F -- ${shellWord(value)}`;
  if (/^return/i.test(verb) && !onlyPrints(command)) return undefined;
  return /^\d+$/.test(value) ? `test "$(${command})" -eq ${value}` : `test "$(${command})" = ${shellWord(value)}`;
}
