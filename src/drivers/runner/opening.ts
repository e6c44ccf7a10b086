import type { Agent } from '../../agents/agent.ts';
import { agentWords, choiceWords, installHint, isInstalled } from '../../agents/detect.ts';
import type { Reviewer } from '../../agents/reviewer.ts';
import type { Settings } from '../../anchor/settings.ts';
import type { WorkspaceRef } from '../../ledger/entries.ts';
import { type LoopState, settingsOf } from '../../ledger/state.ts';
import { pauseMessage } from '../../loop/limits.ts';
import { branchOf, type Loop } from '../../loop/loop.ts';
import { isSandboxed } from '../../loop/sandbox.ts';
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
  if (!('command' in agent) && !isInstalled(agent))
    return [
      `The reviewer, ${agent.name}, is not installed, so the work will not be reviewed. ${installHint(agent.name)}`,
    ];
  return [`Reviewer: ${agentWords(agent.name)}, ${when === 'step' ? 'after each kept step' : 'once the checks pass'}.`];
}

const everyAgent = ({ agents, stronger }: AgentPool): Agent[] => [...agents, ...(stronger ? [stronger] : [])];

function payerLine({ name, payer }: Agent): string[] {
  const instead = payer?.overriding
    ? ` It is used even if you have a subscription: to use that, unset ${payer.overriding}.`
    : '';
  return payer ? [`Who pays for ${agentWords(name)}: ${payer.who}.${instead}`] : [];
}

function agentLines(state: LoopState, pool: AgentPool): string[] {
  const { agents, stronger } = pool;
  const { fallback, escalate, sandbox } = state.pin.settings;
  const hosts = ["the model's host", ...(sandbox?.network ?? [])];
  const confined = isSandboxed(state);
  return [
    ...agents.map(({ name, permissions }, index) => {
      // Codex's own sandbox gives way to goal-loop's.
      const may = confined && name === 'codex' ? '' : ` It ${permissions}.`;
      return `${index === 0 ? 'Agent' : 'Fallback'}: ${agentWords(name)}.${may}`;
    }),
    ...(fallback && agents.length === 1
      ? [`The fallback, ${fallback.name}, is not installed, so a usage limit means a wait.`]
      : []),
    ...(stronger ? [`For planning, and after two failures on a card: ${choiceWords(stronger.choice)}.`] : []),
    ...(escalate && !stronger
      ? ['The agent under `escalate` is not installed, so every cycle goes to the usual one.']
      : []),
    ...new Set(everyAgent(pool).flatMap(payerLine)),
    confined
      ? `Sandbox: the agent and the checks write only to the working tree and caches, and reach only ${listSome(hosts, 6)}.`
      : 'No sandbox: the checks run with all your rights, and so may the agent. --sandbox confines both.',
  ];
}

function costLines(pool: AgentPool): string[] {
  const lines = everyAgent(pool).flatMap(({ name, reportsCost }) => {
    const subject = agentWords(name).replace(/^your/, 'Your');
    if (reportsCost) return [];
    const cause =
      reportsCost === false
        ? 'reports no cost, so --max-cost cannot stop it'
        : 'may report no cost, and then --max-cost cannot stop it';
    return `${subject} ${cause}. Use --max-cycles or --max-runtime.`;
  });
  return [...new Set(lines)];
}

/** What a person should know before they walk away. */
export function openingLines(
  loop: Loop,
  { pool, reviewerFor }: { pool: AgentPool; reviewerFor(settings: Settings): Reviewer | undefined },
  kind: WorkspaceRef['kind'],
  workers: number,
): string[] {
  const state = loop.ledger.read();
  const { maxCycles, maxRuntimeMs, maxCost, breaker, score } = settingsOf(state);
  const bounds = [
    maxCycles && count(maxCycles, 'cycle'),
    maxRuntimeMs && formatDuration(maxRuntimeMs),
    maxCost && `$${maxCost}`,
    breaker && `${count(breaker, 'cycle')} in a row with nothing kept`,
  ].filter(Boolean);
  const paused = pauseMessage(state);
  const criteria = [
    ...state.pin.criteria.map(({ command }) => oneLine(command, 80)),
    ...(score?.goal ? ['the score reaches its goal'] : []),
  ];
  return [
    ...(criteria.length > 0 ? [`Done when: ${listSome(criteria, 5)}`] : []),
    ...agentLines(state, pool),
    ...reviewerLines(state.pin.settings, loop.repository && reviewerFor(state.pin.settings)),
    place(loop, kind, workers),
    ...(bounds.length > 0 ? [`Stops after: ${bounds.join(', or ')}.`] : []),
    ...(bounds.length > 0 && state.run?.earlierMs !== undefined
      ? [
          `The run that crashed counts: ${count(state.run.cycles, 'cycle')}, ${formatDuration(state.run.earlierMs)}, ${dollars(state.run.costUsd)}.`,
        ]
      : []),
    ...(maxCost ? costLines(pool) : []),
    ...(paused ? [paused] : []),
    ...(state.unadoptedEdit
      ? [
          'The checks were edited during a cycle. The pinned ones count until goal-loop revise:',
          ...state.unadoptedEdit.map((line) => `  ${line}`),
        ]
      : []),
  ].map(maskSecrets);
}
