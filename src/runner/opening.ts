import type { Agent } from '../agents/agent.ts';
import { agentWords, choiceWords, installHint, isInstalled } from '../agents/detect.ts';
import type { Reviewer } from '../agents/reviewer.ts';
import { dollars } from '../app/views/cost.ts';
import type { Settings } from '../config/settings.ts';
import { pauseMessage } from '../loop/limits.ts';
import { branchOf, type Loop } from '../loop/loop.ts';
import { isSandboxed } from '../loop/sandbox.ts';
import type { WorkspaceRef } from '../state/entries.ts';
import { type LoopState, settingsOf } from '../state/state.ts';
import { formatDuration } from '../system/duration.ts';
import type { Message } from '../system/messages.ts';
import { inTerminal } from '../system/messages.ts';
import { maskSecrets } from '../system/secrets.ts';
import { count, listSome, oneLine } from '../system/text.ts';
import { workspacesFolder } from '../workspace/copy/places.ts';
import type { AgentPool } from './agent-pool.ts';

type Line = string | { warning: Message } | false | undefined;

function place(loop: Loop, kind: WorkspaceRef['kind'], workers: number): Line {
  if (!loop.repository) return { warning: 'This folder is not in git, so steps are neither committed nor undone.' };
  if (kind === 'checkout')
    return `On ${branchOf(loop)}, in this checkout: what you save during a cycle joins its step (--worktree avoids that).`;
  const { remote } = loop.ledger.read().place ?? {};
  if (remote)
    return `On ${branchOf(loop)}, with ${count(workers, 'agent')} at once on the machines of ${remote.temporal}. The code travels through ${remote.exchange}.`;
  const where = workspacesFolder(loop.root, loop.project);
  return `On ${branchOf(loop)}, ${workers > 1 ? `with ${workers} workers in private copies` : 'in a private copy'} under ${where}. Your checkout does not change.`;
}

function reviewerLine(settings: Settings, reviewer: Reviewer | undefined, isRemote: boolean): Line {
  if (!reviewer) return settings.reviewer && 'No reviewer in this run. To have one, give --reviewer-cmd.';
  const { when, agent } = reviewer;
  if (!isRemote && !('command' in agent) && !isInstalled(agent))
    return {
      warning: `The reviewer, ${agent.name}, is not installed, so the work will not be reviewed. ${installHint(agent.name)}`,
    };
  return `Reviewer: ${agentWords(agent.name)}, ${when === 'step' ? 'after each kept step' : 'once the checks pass'}.`;
}

function payerLine({ name, payer }: Agent): Line {
  const words = payer && `Who pays for ${agentWords(name)}: ${payer.who}.`;
  return payer?.overriding
    ? { warning: `${words} It is used even if you have a subscription: to use that, unset ${payer.overriding}.` }
    : words;
}

function costLine({ name, reportsCost }: Agent): Line {
  const cause = reportsCost === false ? 'reports no cost, so' : 'may report no cost, and then';
  const subject = agentWords(name).replace(/^your/, 'Your');
  const problem = `${subject} ${cause} a limit in dollars cannot stop it.`;
  return !reportsCost && { warning: { problem, action: { name: 'other-limit' } } };
}

function agentLines(state: LoopState, { agents, stronger }: AgentPool): Line[] {
  const { fallback, escalate, sandbox, maxCost } = settingsOf(state);
  const confined = isSandboxed(state);
  const all = [...agents, ...(stronger ? [stronger] : [])];
  return [
    ...agents.map(({ name, permissions }, index) => {
      // Codex's own sandbox gives way to goal-loop's.
      const may = confined && name === 'codex' ? '' : ` It ${permissions}.`;
      return `${index === 0 ? 'Agent' : 'Fallback'}: ${agentWords(name)}.${may}`;
    }),
    fallback &&
      agents.length === 1 && {
        warning: `The fallback, ${fallback.name}, is not installed, so a usage limit means a wait.`,
      },
    stronger && `For planning, and after two failures on a card: ${choiceWords(stronger.choice)}.`,
    escalate &&
      !stronger && { warning: 'The agent under `escalate` is not installed, so every cycle goes to the usual one.' },
    ...(state.place?.remote ? ["Who pays: each worker's own sign-in or key."] : all.map(payerLine)),
    ...(maxCost ? all.map(costLine) : []),
    confined
      ? `Sandbox: the agent and the checks write only to the working tree and caches, and reach only ${listSome(["the model's host", ...(sandbox?.network ?? [])], 6)}.`
      : 'No sandbox: the checks run with all your rights, and so may the agent. --sandbox confines both.',
  ];
}

function boundLines(state: LoopState): Line[] {
  const { maxCycles, maxRuntimeMs, maxCost, breaker } = settingsOf(state);
  const { run } = state;
  const bounds = [
    maxCycles && count(maxCycles, 'cycle'),
    maxRuntimeMs && formatDuration(maxRuntimeMs),
    maxCost && `$${maxCost}`,
    breaker && `${count(breaker, 'cycle')} in a row with nothing kept`,
  ].filter(Boolean);
  const used =
    run?.earlierMs !== undefined &&
    `${count(run.cycles, 'cycle')}, ${formatDuration(run.earlierMs)}, ${dollars(run.costUsd)}`;
  return bounds.length > 0
    ? [`Stops after: ${bounds.join(', or ')}.`, used && { warning: `The run that crashed counts: ${used}.` }]
    : [];
}

/** What a person should know before they walk away. */
export function openingOf(
  loop: Loop,
  { pool, reviewerFor }: { pool: AgentPool; reviewerFor(settings: Settings): Reviewer | undefined },
  kind: WorkspaceRef['kind'],
  workers: number,
): { facts: string[]; warnings: Message[] } {
  const state = loop.ledger.read();
  const { settings, criteria } = state.frozen;
  const goals = [
    ...criteria.map(({ command }) => oneLine(command, 80)),
    ...(settings.score?.goal ? ['the score reaches its goal'] : []),
  ];
  const lines: Line[] = [
    goals.length > 0 && `Done when: ${listSome(goals, 5)}`,
    ...agentLines(state, pool),
    reviewerLine(settings, loop.repository && reviewerFor(settings), state.place?.remote !== undefined),
    place(loop, kind, workers),
    ...boundLines(state),
    pauseMessage(state),
    state.unadoptedEdit &&
      'The checks were edited during a cycle. The earlier ones count until you run goal-loop revise:',
    ...(state.unadoptedEdit ?? []).map((line) => `  ${line}`),
  ];
  const warnings = lines.flatMap((line) => (typeof line === 'object' ? line.warning : []));
  const masked = warnings.map((warning) => (typeof warning === 'string' ? maskSecrets(warning) : warning));
  return {
    facts: [...new Set(lines.filter((line) => typeof line === 'string'))].map(maskSecrets),
    warnings: [...new Map(masked.map((warning) => [inTerminal(warning), warning])).values()],
  };
}
