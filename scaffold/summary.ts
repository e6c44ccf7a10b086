import { relative } from 'node:path';
import type { Card } from '../board-adapter/index.ts';
import { defaultAgent, isInstalled } from '../src/agents/detect.ts';
import { bold, cyan, dim, yellow } from '../src/app/terminal/style.ts';
import { labelOf } from '../src/cards/label.ts';
import { type AgentChoice, CLIENT_NAMES, type ScoreSettings } from '../src/config/settings.ts';
import { count, listSome, oneLine } from '../src/system/text.ts';
import type { ScaffoldResult } from './options.ts';

function agentText(agent: AgentChoice | undefined): string {
  if (agent && 'command' in agent) return agent.command;
  if (agent) return isInstalled(agent) ? agent.name : `${agent.name} (not installed)`;
  return defaultAgent() ?? `none found: install one of ${CLIENT_NAMES.join(', ')}, or give run --agent-cmd`;
}

function scoreText({ run, better, goal }: ScoreSettings): string {
  const aim = goal && (goal.percent ? `, by ${goal.value}%` : `, to ${goal.value}`);
  return `${run} (${better} is better${aim ?? ''})`;
}

function choiceLines({ goal, frozen: { criteria, settings }, seeded }: ScaffoldResult): string[] {
  const rows: Record<string, string | undefined | (string | undefined)[]> = {
    Goal: goal.split('\n').find((line) => /^[^#]*[\p{L}\p{N}]/u.test(line)) ?? goal,
    'Done when': criteria.map(({ command }) => command),
    Score: settings.score && scoreText(settings.score),
    Tests: settings.tests
      ? `${settings.tests.run}${settings.tests.allowEdits ? ' (may be edited)' : ''}`
      : 'none found',
    Verify: settings.verify,
    Target: settings.target.join(', '),
    Protect: settings.protect.join(', '),
    Folder: settings.dir === '.' ? undefined : settings.dir,
    'Set-up': settings.setup,
    Agent: agentText(settings.agent),
    Sandbox: settings.sandbox && 'on',
    Reviewer:
      settings.reviewer &&
      `a fresh agent reads the diff ${settings.reviewer.when === 'step' ? 'after each kept step' : 'at the finish'}`,
    Cards: seeded > 0 ? `${seeded} added to todo` : undefined,
  };
  return Object.entries(rows).flatMap(([name, values]) =>
    [values]
      .flat()
      .flatMap((value, index) => (value ? `  ${dim((index ? '' : name).padEnd(10))} ${oneLine(value)}` : [])),
  );
}

const MOST_LISTED = 12;

/** What was understood of a plan. */
function planLines({ name, list, added, updated, archived, differing }: ScaffoldResult['plans'][number]): string[] {
  if (list.needsPlanner)
    return [
      `${oneLine(name)} has no shape that can be read exactly, so the agent reads it, and proposes cards for you to confirm.`,
    ];
  const tally = (wanted: string, words: string): string[] => {
    const { length } = list.tasks.filter(({ state }) => state === wanted);
    return length > 0 ? [`${length} ${words}`] : [];
  };
  const counts = [
    ...tally('open', 'open'),
    ...tally('done', 'finished'),
    ...tally('later', 'optional or put off, and left out'),
  ];
  const row = (card: Card): string => {
    const facts = [
      labelOf(card).key,
      card.priority !== 'medium' && card.priority,
      card.parent && `part of ${card.parent}`,
      card.depends_on.length > 0 && `after ${listSome(card.depends_on.map(String))}`,
    ].filter(Boolean);
    return `${`${card.id}`.padStart(5)}  ${oneLine(card.title, 80)}${facts.length > 0 ? dim(`  (${oneLine(facts.join('; '))})`) : ''}`;
  };
  const some = (ids: number[], words: string): string[] =>
    ids.length > 0
      ? [
          `${words}: ${listSome(
            ids.map((id) => `card ${id}`),
            8,
          )}.`,
        ]
      : [];
  return [
    `Read ${oneLine(name)} as ${list.format}: ${count(list.tasks.length, 'task')}${counts.length > 0 ? ` (${counts.join(', ')})` : ''}`,
    ...added.slice(0, MOST_LISTED).map(row),
    ...(added.length > MOST_LISTED ? [dim(`       and ${added.length - MOST_LISTED} more: goal-loop board list`)] : []),
    ...[
      ...some(updated, 'Rewritten from the plan'),
      ...some(archived, 'Archived, since the plan no longer has them open'),
      ...some(differing, 'Left as they are on the board, though the plan has changed or dropped them'),
      ...(list.notes ?? []),
    ].map((note) => `  ${oneLine(note, 600)}`),
  ];
}

function endingNotes({
  frozen: { criteria, settings },
  inferred,
  converted,
  seeded,
  select,
}: ScaffoldResult): string[] {
  const notes: string[] = [];
  const propose = 'the agent first proposes criteria and a plan for you to confirm.';
  if (criteria.length === 0 && !settings.score) notes.push(`There is no Definition of Done yet, so ${propose}`);
  else if (inferred && converted)
    notes.push(`That is only a part of the goal: complete it in LOOP.md. If it is green before any work, ${propose}`);
  else if (inferred) notes.push(`If that is green before any work, ${propose}`);
  if (criteria.length === 0 && settings.score && !settings.score.goal) {
    notes.push(
      `With no --score-goal the loop runs until STOP or a limit, as in goal-loop run${select} --max-cycles 20.`,
    );
  }
  if (seeded > 0 && !criteria.some(({ command }) => command.includes('board drained'))) {
    notes.push(
      'The loop can end with cards left. To work through all of them, add the criterion `goal-loop board drained`.',
    );
  }
  return notes;
}

/** What scaffold chose. With `next`, also the commands to type next. The warnings are not among the lines. */
export function scaffoldLines(result: ScaffoldResult, cwd: string, next = true): string[] {
  const { project, anchor, created, backup, converted, seeded, select } = result;
  const shown = (path: string): string => (relative(cwd, path).startsWith('..') ? path : relative(cwd, path));
  const isEdited = result.plans.some(({ updated, archived }) => updated.length + archived.length > 0);
  const origin = converted ? ` from ${converted.tool}` : '';
  const title = created
    ? `${backup ? 'Rewrote' : 'Made'} the loop ${bold(project)}${origin} in ${shown(anchor)}`
    : `The loop ${bold(project)} is already in ${shown(anchor)}${seeded > 0 || isEdited ? '' : '; nothing changed'}`;
  const needs = converted?.needsPerson ?? [];
  const blocks = [
    [title, ...(backup ? [`The earlier documents are in ${shown(backup)}`] : [])],
    choiceLines(result),
    ...result.plans.map(planLines),
    needs.length > 0 ? [yellow(`${count(needs.length, 'thing needs', 'things need')} you:`)] : [],
    needs.map((need) => `  - ${oneLine(need, 500)}`),
    result.limits,
    endingNotes(result),
    next
      ? [
          `Next: ${cyan(`goal-loop run${select}`)}`,
          `  or: ${cyan(`goal-loop nudge${select}`)}, and paste it into an agent chat`,
        ]
      : [],
  ];
  return blocks.filter((lines) => lines.length > 0).flatMap((lines, index) => (index ? ['', ...lines] : lines));
}

/** The result as `scaffold --json` prints it. */
export function scaffoldJson(result: ScaffoldResult): Record<string, unknown> {
  const { criteria, settings } = result.frozen;
  return {
    project: result.project,
    anchor: result.anchor,
    created: result.created,
    dod: criteria.map(({ command }) => command),
    inferred: result.inferred,
    tests: settings.tests?.run ?? null,
    verify: settings.verify,
    protect: settings.protect,
    setup: settings.setup ?? null,
    agent: settings.agent?.name ?? null,
    seeded: result.seeded,
    plans: result.plans.map(({ name, list, added, updated, archived, differing }) => ({
      ...{ file: name, format: list.format, tasks: list.tasks.length, added: added.map(({ id }) => id) },
      ...{ updated, archived, differing, notes: list.notes ?? [] },
    })),
    backup: result.backup ?? null,
    needs_person: result.converted?.needsPerson ?? [],
    warnings: result.warnings,
    limits: result.limits,
  };
}
