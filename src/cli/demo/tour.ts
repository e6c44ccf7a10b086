import { relative } from 'node:path';
import { bold, cyan, dim } from '../../app/terminal/style.ts';
import { numberedFile } from '../../config/notes.ts';
import type { AgentName } from '../../config/settings.ts';
import type { Loop } from '../../loop/loop.ts';
import { branchOf } from '../../loop/loop.ts';
import { findProgram, selfCommand } from '../../system/installation.ts';
import { shellWord } from '../../system/text.ts';

export function introLines({ root, board }: Loop, agent: AgentName | undefined): string[] {
  const who = agent
    ? [`The agent is your own ${agent}, so this uses its account.`]
    : [
        `The agent is ${bold('scripted')}: no model is called. The tests, the gate and the commits are real.`,
        'Watch for its one cheat.',
      ];
  const cards = board.list().cards.map(({ id, title }) => `  Card ${id}, from the plan in TODO.md: ${title}`);
  return [`A throw-away repository with 3 failing tests and a plan of 2 TODOs: ${root}`, ...cards, ...who, ''];
}

/** `npm run demo` and npx leave no goal-loop on the person's PATH. */
function aliasLines(): string[] {
  const program = findProgram('goal-loop');
  if (program && !program.includes('/node_modules/.bin/')) return [];
  return [`alias goal-loop=${shellWord(`node ${shellWord(selfCommand()[1])}`)}`];
}

export function whereToLook(loop: Loop): string[] {
  const caught = loop.ledger.history().find((entry) => entry.type === 'cycle' && entry.outcome === 'rejected');
  const anchor = relative(loop.root, loop.anchor);
  const sights: [command: string, what: string][] = [
    ['goal-loop review', 'the cards that wait for you, with their proof'],
    ['goal-loop board', 'the kanban board'],
    ['goal-loop serve', 'the dashboard'],
    [`git log --stat ${branchOf(loop)}`, 'one commit for each kept step'],
    [`cat ${anchor}/LOOP.md`, 'the Definition of Done, and the nudge for a chat'],
  ];
  if (caught?.type === 'cycle')
    sights.push([`cat ${anchor}/${numberedFile('attempts', caught.cycle)}`, 'the step that the gate rejected']);
  const width = Math.max(...sights.map(([command]) => command.length));
  return [
    '',
    bold('Where to look'),
    ...[`cd ${shellWord(loop.root)}`, ...aliasLines()].map((command) => `  ${cyan(command)}`),
    ...sights.map(([command, what]) => `  ${cyan(command.padEnd(width))}  ${dim(`# ${what}`)}`),
    '',
    bold('In a repository of your own'),
    `  ${cyan('goal-loop run --goal "Get the tests green"')}`,
    `  ${cyan('goal-loop run --plan PRD.md')}`,
  ];
}
