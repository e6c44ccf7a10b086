import { basename, join } from 'node:path';
import { DOD_HEADING } from '../../src/config/criteria.ts';
import { findFile } from '../../src/config/documents.ts';
import { findSections, listItems, sectionText, wordsOf } from '../../src/config/markdown.ts';
import type { Criterion } from '../../src/config/settings.ts';
import { Refusal } from '../../src/system/errors.ts';
import { statIfPresent } from '../../src/system/files.ts';
import { renderTemplate } from '../../src/system/templates.ts';
import { type ForeignLoop, readForeignText } from './foreign-loop.ts';
import { commandFromProse } from './prose-check.ts';

const OWN_CRITERIA: [RegExp, Criterion][] = [
  [/^zero stale markers/i, { command: 'goal-loop discover --check', label: 'no markers or other findings are left' }],
  [/^board drained/i, { command: 'goal-loop board drained', label: 'no card is left to work on' }],
];
/** The sections of its GOAL.md that describe its own mechanics. */
const MECHANICS = /^(the goal|goal\b|issue-discovery sources|cycle protocol|persistence|operating invariants)/i;

function goalOf(text: string): string {
  const [section] = findSections(text, /^the goal/i);
  const body = section ? sectionText(text, section) : '';
  // Only the goal's first line has the quote's marker, and the template's own sentence follows it.
  const goal = body
    .replace(/^(Loop retires when .*|-{3,})$/gm, '')
    .replace(/^> ?/gm, '')
    .trim();
  const added = findSections(text, /./).filter(({ title, depth }) => depth === 2 && !MECHANICS.test(title));
  return [goal, ...added.map((other) => `## ${other.title}\n\n${sectionText(text, other)}`)].join('\n\n').trim();
}

function discoveryOf(text: string, needsPerson: string[]): Record<string, unknown> {
  const [section] = findSections(text, /^issue.discovery sources/i);
  if (!section) return {};
  const sources: string[] = [];
  let markers: string[] | undefined;
  for (const words of listItems(section.tokens).map(({ inline }) => wordsOf(inline))) {
    if (/^tree grep/i.test(words)) {
      sources.push('todo');
      markers = words.match(/[A-Z]+(?:\\?\|[A-Z]+)+/)?.[0].split(/\\?\|/);
    } else if (/^failed tests/i.test(words)) sources.push('tests', 'diagnostics');
    else if (/^user.reported/i.test(words))
      needsPerson.push('Issues from the chat: add each with goal-loop board create.');
    else needsPerson.push(`The source "${words}" is prose. Add it to GOAL.md's discovery as {command: ...}.`);
  }
  return { discovery: sources.length > 0 ? sources : 'none', markers };
}

export function readKiroCrew(folder: string): ForeignLoop | undefined {
  const loopPath = findFile(folder, 'LOOP.md');
  if (!loopPath) return undefined;
  const loop = readForeignText(loopPath);
  const goalPath = findFile(folder, 'GOAL.md');
  const goalText = goalPath ? readForeignText(goalPath) : '';
  const [dod] = findSections(loop, DOD_HEADING);
  if (!dod) throw new Refusal(`${loopPath} has no "## Definition of Done". Give --from a KiroCrew anchor.`);
  const needsPerson: string[] = [];
  const criteria: Criterion[] = [];
  const unchecked: string[] = [];
  let own = 0;
  for (const item of listItems(dod.tokens)) {
    const words = wordsOf(item.inline);
    const known = OWN_CRITERIA.find(([label]) => label.test(words))?.[1];
    const command = commandFromProse(item);
    const where = `${basename(loopPath)}:${item.start + 1}`;
    const label = words.split('`')[0]?.replace(/[\s.:]+$/, '') ?? '';
    if (known) criteria.push(known);
    else if (/^<(TODO|boolean)\b/i.test(words)) needsPerson.push(`${where} is still a placeholder, and was left out.`);
    else if (command) own = criteria.push({ command, label });
    else {
      unchecked.push(words);
      needsPerson.push(`${where} "${words}" is no command that passes on exit 0. Add one to the Definition of Done.`);
    }
  }
  const project = (goalText.match(/^# *GOAL *[—–-]+ *(\S+)/im) ?? loop.match(/^# *LOOP *[—–-]+ *(\S+)/im))?.[1];
  const goal = goalOf(goalText);
  if (!goal) needsPerson.push('The original has no goal in words. Write one in GOAL.md.');
  const maxCycles = Number(loop.match(/^\s*- Max cycles: `(\d{1,9})`/im)?.[1]) || undefined;
  const board = join(folder, 'board');
  return {
    tool: "KiroCrew's goal-loop",
    folder,
    project: project ?? basename(folder),
    draft: {
      goal: renderTemplate('converted-goal.md', { goal, unchecked, hasUnchecked: unchecked.length > 0 }),
      criteria,
      inferred: unchecked.length > 0 || own === 0,
      goalSettings: discoveryOf(goalText, needsPerson),
      loopSettings: { max_cycles: maxCycles },
    },
    copies: statIfPresent(join(board, 'config.yml')) ? { board } : {},
    needsPerson,
  };
}
