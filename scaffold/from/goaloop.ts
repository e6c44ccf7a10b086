import { basename, join } from 'node:path';
import { findFile } from '../../src/config/documents.ts';
import { findSections, type ListItem, listItems, type Section, sectionText } from '../../src/config/markdown.ts';
import type { Criterion } from '../../src/config/settings.ts';
import { listIfPresent } from '../../src/system/files.ts';
import { asNumber, asText, type ForeignLoop, readForeignText, readForeignYaml } from './foreign-loop.ts';
import { commandFromProse } from './prose-check.ts';

const SETTINGS = ['model', 'interval', 'mode', 'max_attempts', 'max_cost_usd'];
const NOTHING = /^(- )?(none|no constraints.*|n\/a|)\.?$/i;

/** The section's list items, and the rest of its text as one more. */
function checksIn({ tokens }: Section): Pick<ListItem, 'inline' | 'blocks'>[] {
  const inline = tokens.flatMap(({ level, children }) => (level === 1 ? (children ?? []) : []));
  const blocks = tokens.filter(({ type, level }) => level === 0 && /^(fence|code_block)$/.test(type));
  const rest = { inline, blocks: blocks.map(({ content }) => content) };
  return [...(inline.length + blocks.length > 0 ? [rest] : []), ...listItems(tokens)];
}

function settingsOf(folder: string, needsPerson: string[]): Record<string, unknown> {
  const path = findFile(folder, 'config.yaml');
  const config = path ? readForeignYaml(path) : {};
  for (const key of Object.keys(config).filter((name) => !SETTINGS.includes(name))) {
    needsPerson.push(`config.yaml's ${key} has no counterpart, and was left out.`);
  }
  const model = asText(config.model);
  const interval = asNumber('interval', config.interval, needsPerson);
  return {
    agent: model ? { name: 'claude', model } : 'claude',
    interval: interval === undefined ? undefined : `${interval}s`,
    mode: asText(config.mode)?.toLowerCase() === 'copilot' ? 'copilot' : undefined,
    max_cycles: asNumber('max_attempts', config.max_attempts, needsPerson) || undefined,
    max_cost: asNumber('max_cost_usd', config.max_cost_usd, needsPerson, /^\d{1,9}(\.\d{1,4})?$/) || undefined,
  };
}

/** Cycles are numbered from 1 here, so the old attempts go beside the new ones and not among them. */
function historyOf(folder: string, needsPerson: string[]): Record<string, string> {
  const last = Math.max(0, ...listIfPresent(join(folder, 'attempts')).map((name) => Number.parseInt(name, 10) || 0));
  for (const name of listIfPresent(join(folder, 'suggestions')).filter((file) => Number.parseInt(file, 10) > last)) {
    needsPerson.push(`No attempt has read suggestions/${name}. Pass it on with goal-loop suggest.`);
  }
  return {
    'memory/learnings.md': join(folder, 'memory/learnings.md'),
    'converted/attempts': join(folder, 'attempts'),
    'converted/suggestions': join(folder, 'suggestions'),
  };
}

export function readGoaLoop(folder: string): ForeignLoop | undefined {
  const path = findFile(folder, 'goal.md');
  const text = path ? readForeignText(path) : '';
  if (findSections(text, /^objective/i).length === 0) return undefined;
  const needsPerson: string[] = [];
  const criteria: Criterion[] = [];
  const parts = findSections(text, /^how to verify/i);
  let whole = true;
  for (const section of parts.length > 0 ? parts : findSections(text, /^verification/i)) {
    if (NOTHING.test(sectionText(text, section))) continue;
    const label = /constraint/i.test(section.title) ? 'a hard constraint' : 'the objective';
    const commands = checksIn(section).map(commandFromProse);
    criteria.push(...commands.flatMap((command) => (command ? { command, label } : [])));
    if (commands.every(Boolean)) continue;
    whole = false;
    needsPerson.push(
      `goal.md:${section.start + 1} "${section.title}" has prose that is no command that passes on exit 0. Add one to the Definition of Done.`,
    );
  }
  if (criteria.length > 0) {
    needsPerson.push('The criteria were read from prose. See that each exits 0 only when it is true: goal-loop check.');
  }
  return {
    tool: 'GoaLoop',
    folder,
    project: basename(folder),
    draft: {
      goal: text.trim().replace(/^# *goal:? *\n+/i, ''),
      criteria,
      inferred: !whole,
      loopSettings: settingsOf(folder, needsPerson),
    },
    copies: historyOf(folder, needsPerson),
    needsPerson,
  };
}
