import type { CardAnswer, ReviewFinding } from '../../state/review.ts';
import { clip, oneLine, plain } from '../../system/text.ts';
import { jsonIn, type WrittenJson } from '../replies/reply-json.ts';

const MOST_FINDINGS = 20;
/** The title in the brief's example of a reply. */
const EXAMPLE_TITLE = '…';

const FINDINGS_KEY = /(?:["'“]|\{\s*)findings["'”]?\s*:/gi;
/** The library also makes an empty list of `[...]`, and of one that was cut off. */
const EMPTY_LIST = /findings["'”]?\s*:\s*\[(?:\s|\/\/[^\n]*\n|\/\*[^*]*\*\/)*\]/i;

/** The findings of one answer. Undefined where it cannot be read. */
type Answer = ReviewFinding[] | undefined;

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** As in 7, "7" or "card 7". */
function numberIn(value: unknown): number | undefined {
  return Number(/\d+/.exec(typeof value === 'object' ? '' : String(value))?.[0]) || undefined;
}

/** Its words count under whatever keys they come. */
function toFinding(item: unknown): ReviewFinding | undefined {
  const { title, file, line, card, ...rest }: Record<string, unknown> = isObject(item) ? item : { title: item };
  const wordsOf = (value: unknown): string[] => {
    if (isObject(value)) return Object.values(value).flatMap(wordsOf);
    return typeof value === 'string' && value.trim() ? [plain(value).trim()] : [];
  };
  const body = wordsOf(rest);
  // With no title, the longest text says most: the others are an id, a severity or a path.
  const [heading] = [...wordsOf(title), ...body.toSorted((a, b) => b.length - a.length)];
  if (heading === undefined || heading === EXAMPLE_TITLE) return undefined;
  const [path] = wordsOf(file);
  const place = { file: path && clip(path, 300), line: numberIn(line), card: numberIn(card) };
  return { title: oneLine(heading), body: clip(body.join('\n'), 4000) || undefined, ...place };
}

function toAnswer(list: unknown): Answer {
  const findings = [list].flat().flatMap((item) => toFinding(item) ?? []);
  return findings.length > 0 ? findings : undefined;
}

function keyedAnswer({ value, written }: WrittenJson): Answer {
  const { findings } = isObject(value) ? value : {};
  // In the place of a list, a word such as "none" could mean either.
  if (!isObject(findings)) return undefined;
  return Array.isArray(findings) && findings.length === 0 && EMPTY_LIST.test(written) ? [] : toAnswer(findings);
}

/** A list with no key before it: one of findings with titles, or an empty one that is all of the reply. */
function bareAnswer(text: string, found: WrittenJson[]): Answer {
  if (/^(`+\w*)?\s*\[\s*\]\s*`*$/.test(text.trim())) return [];
  const hasTitle = (item: unknown): boolean => isObject(item) && 'title' in item;
  return toAnswer(found.flatMap(({ value }) => (Array.isArray(value) && value.some(hasTitle) ? value : [])));
}

/**
 * A reviewer's findings. Undefined where its reply cannot be read. It has found nothing only where every answer in
 * the reply says so, apart from what it quotes from its brief.
 */
export function readFindings(reply: string, brief: string): Answer {
  const text = plain(reply);
  const found = jsonIn(text);
  const mentions = Array.from(text.matchAll(FINDINGS_KEY), ({ index }) => {
    const around = found.filter(({ start, written }) => start <= index && index < start + written.length);
    const holder = around.findLast(({ value }) => isObject(value) && 'findings' in value);
    const answer = holder && keyedAnswer(holder);
    // An empty answer has the same words wherever it comes from.
    return { answer, isQuoted: holder !== undefined && answer?.length !== 0 && brief.includes(holder.written) };
  });
  const answers = mentions.filter(({ isQuoted }) => !isQuoted).map(({ answer }) => answer);
  if (answers.length === 0) return bareAnswer(text, found)?.slice(0, MOST_FINDINGS);
  const byTitle = new Map(answers.flatMap((answer) => answer ?? []).map((finding) => [finding.title, finding]));
  if (byTitle.size > 0) return [...byTitle.values()].slice(0, MOST_FINDINGS);
  return answers.includes(undefined) || mentions.at(-1)?.isQuoted ? undefined : [];
}

function toCardAnswer(item: unknown): CardAnswer | undefined {
  const { id, met, evidence, screenshot } = isObject(item) ? item : {};
  const card = numberIn(id);
  if (card === undefined || !/^(true|false)$/i.test(String(met))) return undefined;
  return {
    id: card,
    met: /^true$/i.test(String(met)),
    evidence: typeof evidence === 'string' ? oneLine(evidence, 1000) : '',
    screenshot: typeof screenshot === 'string' && !screenshot.includes('\0') ? screenshot : undefined,
  };
}

/** A reviewer's last word on each card. Undefined where its reply has no list of cards. */
function readCardAnswers(reply: string, brief: string): CardAnswer[] | undefined {
  const lists = jsonIn(plain(reply)).flatMap(({ value, written }) =>
    isObject(value) && Array.isArray(value.cards) && !brief.includes(written) ? [value.cards as unknown[]] : [],
  );
  const answers = lists.flat().flatMap((item) => toCardAnswer(item) ?? []);
  return answers.length > 0 ? [...new Map(answers.map((answer) => [answer.id, answer])).values()] : undefined;
}

/** Its findings, which a reply that answers for cards need not list where it has none. */
export function readReview(reply: string, brief: string): { findings: Answer; cards: CardAnswer[] | undefined } {
  const cards = readCardAnswers(reply, brief);
  const hasNoList = cards !== undefined && plain(reply).search(FINDINGS_KEY) < 0;
  return { findings: hasNoList ? [] : readFindings(reply, brief), cards };
}
