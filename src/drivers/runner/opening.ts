import { installedAgents, installHint } from '../../agents/detect.ts';
import type { Reviewer } from '../../agents/reviewer.ts';
import type { Settings } from '../../anchor/settings.ts';
import type { WorkspaceRef } from '../../ledger/entries.ts';
import { settingsOf } from '../../ledger/state.ts';
import { pauseMessage } from '../../loop/limits.ts';
import { branchOf, type Loop } from '../../loop/loop.ts';
import { formatDuration } from '../../system/duration.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { count, listSome, oneLine } from '../../system/text.ts';
import { dollars } from '../../views/event-text.ts';
import { worktreesFolder } from '../../workspace/worktrees.ts';
import type { AgentPool } from './agent-pool.ts';

function place(loop: Loop, kind: WorkspaceRef['kind'], workers: number): string {
  if (!loop.repository) return 'This folder is not in git, so steps are neither committed nor undone.';
  if (kind === 'checkout')
    return `On ${branchOf(loop)}, in this checkout: what you save during a cycle joins its step (--worktree avoids that).`;
  const where = worktreesFolder(loop.root, loop.project);
  return `On ${branchOf(loop)}, ${workers > 1 ? `with ${workers} workers ` : ''}in ${where}. Your checkout does not change.`;
}

function reviewerLines(settings: Settings, reviewer: Reviewer | undefined): string[] {
  if (!reviewer) return settings.reviewer ? ['No reviewer in this run. To have one, give --reviewer-cmd.'] : [];
  const { when, agent } = reviewer;
  if (agent.name !== 'command' && !installedAgents().includes(agent.name))
    return [
      `The reviewer, ${agent.name}, is not installed, so the work will not be reviewed. ${installHint(agent.name)}`,
    ];
  const name = agent.name === 'command' ? 'your command' : agent.name;
  return [`Reviewer: ${name}, ${when === 'step' ? 'after each kept step' : 'once the checks pass'}.`];
}

/** What a person should know before they walk away. */
export function openingLines(
  loop: Loop,
  { pool: { agents }, reviewerFor }: { pool: AgentPool; reviewerFor(settings: Settings): Reviewer | undefined },
  kind: WorkspaceRef['kind'],
  workers: number,
): string[] {
  const state = loop.ledger.read();
  const { maxCycles, maxRuntimeMs, maxCost, breaker, fallback, score } = settingsOf(state);
  const bounds = [
    maxCycles && count(maxCycles, 'cycle'),
    maxRuntimeMs && formatDuration(maxRuntimeMs),
    maxCost && `$${maxCost}`,
    breaker && `${count(breaker, 'cycle')} in a row with nothing kept`,
  ].filter(Boolean);
  const paused = pauseMessage(state);
  const silent = maxCost ? agents.filter(({ reportsCost }) => !reportsCost) : [];
  const criteria = [
    ...state.pin.criteria.map(({ command }) => oneLine(command, 80)),
    ...(score?.goal ? ['the score reaches its goal'] : []),
  ];
  return [
    ...(criteria.length > 0 ? [`Done when: ${listSome(criteria, 5)}`] : []),
    ...agents.map(
      ({ name, permissions }, index) =>
        `${index === 0 ? 'Agent' : 'Fallback'}: ${name === 'command' ? 'your command' : name}. It ${permissions}.`,
    ),
    ...(fallback && agents.length === 1
      ? [`The fallback, ${fallback.name}, is not installed, so a usage limit means a wait.`]
      : []),
    ...reviewerLines(state.pin.settings, loop.repository && reviewerFor(state.pin.settings)),
    place(loop, kind, workers),
    ...(bounds.length > 0 ? [`Stops after: ${bounds.join(', or ')}.`] : []),
    ...(bounds.length > 0 && state.run?.earlierMs !== undefined
      ? [
          `The run that crashed counts: ${count(state.run.cycles, 'cycle')}, ${formatDuration(state.run.earlierMs)}, ${dollars(state.run.costUsd)}.`,
        ]
      : []),
    ...silent.map(
      ({ name }) =>
        `${name === 'command' ? 'Your command' : name} reports no cost, so --max-cost cannot stop it. Use --max-cycles or --max-runtime.`,
    ),
    ...(paused ? [paused] : []),
    ...(state.unadoptedEdit
      ? [
          'The checks were edited during a cycle. The pinned ones count until goal-loop revise:',
          ...state.unadoptedEdit.map((line) => `  ${line}`),
        ]
      : []),
  ].map(maskSecrets);
}
