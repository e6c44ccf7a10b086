import { defaultAgent } from '../../agents/detect.ts';
import { createAgent } from '../../agents/index.ts';
import { settingsOnCard } from '../../cards/settings.ts';
import { readGoalText } from '../../config/documents.ts';
import { readSuggestion, suggestionFiles } from '../../config/notes.ts';
import type { Service } from '../../config/settings.ts';
import { AGENT_NAMES, type Criterion } from '../../config/settings.ts';
import { waitingProposal } from '../../cycle/planning/waiting.ts';
import { callsWords, requirementWords } from '../../cycle/planning/words.ts';
import { outputsFile } from '../../loop/checked.ts';
import type { Loop } from '../../loop/loop.ts';
import { runsWarnings } from '../../loop/runner.ts';
import { isSandboxed } from '../../loop/sandbox.ts';
import type { CardSettings } from '../../state/entries.ts';
import type { Review } from '../../state/review.ts';
import { type LoopState, settingsOf } from '../../state/state.ts';
import { inStore } from '../../state/store.ts';
import type { ReportedCard } from '../../state/verdict.ts';
import { Refusal } from '../../system/errors.ts';
import { readCache, writeAtomic } from '../../system/files.ts';
import type { Message } from '../../system/messages.ts';
import { inTerminal } from '../../system/messages.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { clip, plain } from '../../system/text.ts';
import { type Status, shownSettings } from './status.ts';
import { type BranchCommit, isOnBranch, workOf } from './work.ts';

/** A bound of 0 is no bound. */
export interface Pace {
  mode: 'auto' | 'copilot';
  interval_secs: number;
  max_cycles: number;
  max_runtime_secs: number;
  max_cost: number;
}

export interface LoopView extends Status {
  goal: string;
  /** False where `goal` is only its start. */
  whole_goal: boolean;
  /** The commands that LOOP.md lists. */
  criteria: string[];
  dod: (Status['dod'][number] & { label: string; output: string })[];
  /** Of the run, or else of LOOP.md. */
  agent: string | null;
  /** False where `max_cost` cannot stop that agent. */
  reports_cost: boolean;
  /** Of the last run, or else as chosen for the first. */
  workers: number;
  worktree: boolean | null;
  sandbox: boolean;
  /** What the run that is under way warned of as it started. */
  warnings: string[];
  /** The same, with their actions as data. */
  warning_messages: Message[];
  /** The reviewer's last word. */
  review: Pick<Review, 'commit' | 'final' | 'findings' | 'problem'> | null;
  /** The cycles whose fate a person has changed since. */
  adopted: number[];
  reverted: number[];
  /** The last commit of its branch. */
  tip: string | null;
  started: string | null;
  stopping: boolean;
  pace: Pace;
  score_better: 'lower' | 'higher' | null;
  /** The criteria that the agent proposed, while they wait to be accepted. */
  proposal: (Criterion & { passed: boolean; output: string })[];
  proposed_cards: ReportedCard[];
  /** Each in words, with its card. */
  proposed_requirements: string[];
  proposed_services: Service[];
  /** How many calls to expect, in words. */
  proposed_calls: string | null;
  /** The hosts of databases in `.env` that keep those from starting. */
  database_hosts: string[];
  /** Those that no brief has carried yet. */
  suggestions: string[];
  statuses: string[];
  priorities: string[];
}

const GOAL_BYTES = 20_000;

/** The status names a file that cannot be read, and the rest of the loop is still worth showing. */
function unlessBroken(read: () => string): string {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return '';
    throw error;
  }
}

export function goalOf(loop: Loop): string {
  return unlessBroken(() => readGoalText(loop.anchor));
}

export function waitingSuggestions(loop: Loop): string[] {
  const delivered = new Set(loop.ledger.read().delivered);
  return suggestionFiles(loop.anchor)
    .filter((name) => !delivered.has(name))
    .map((name) => unlessBroken(() => readSuggestion(loop.anchor, name)))
    .filter(Boolean);
}

interface StartChoices {
  workers?: number | undefined;
  worktree?: boolean | undefined;
}

export function saveStartChoices({ store }: Loop, choices: StartChoices): void {
  writeAtomic(inStore(store, 'startChoices'), JSON.stringify(choices));
}

export function paceOf(state: LoopState): Pace {
  const { mode, intervalMs, maxCycles = 0, maxRuntimeMs = 0, maxCost = 0 } = settingsOf(state);
  return {
    mode,
    interval_secs: intervalMs / 1000,
    max_cycles: maxCycles,
    max_runtime_secs: maxRuntimeMs / 1000,
    max_cost: maxCost,
  };
}

function cardSettingsLine({ verify, mayEditTests, research }: CardSettings): string {
  return [verify ? `proof: ${verify}` : 'no proof', mayEditTests && 'may-edit-tests', research && 'research']
    .filter(Boolean)
    .join(', ');
}

/** All that `revise` would adopt. A person has to see a card's new proof, and not just that it has one. */
export function heldLines(loop: Loop, { held }: Status): string[] {
  const cards = Object.entries(loop.ledger.read().frozenCardSettings).flatMap(([id, cardSettings]) => {
    const card = loop.board.list().cards.find((each) => each.id === Number(id));
    return [
      `- card ${id}: ${cardSettingsLine(cardSettings)}`,
      ...(card ? [`+ card ${id}: ${cardSettingsLine(settingsOnCard(card))}`] : []),
    ];
  });
  return [...held.filter((line) => !line.startsWith('~ card ')), ...cards].map(maskSecrets);
}

export async function loopView(loop: Loop, status: Status): Promise<LoopView> {
  const [{ frozen }, work] = [await shownSettings(loop, loop.ledger.read()), await workOf(loop)];
  const state = { ...loop.ledger.read(), frozen };
  const { criteria, settings } = frozen;
  const { review } = state;
  const goal = goalOf(loop);
  const outputs = new Map(Object.entries(readCache<Record<string, string>>(outputsFile(loop)) ?? {}));
  const run = status.driver ? state.run : undefined;
  const agent = (run ? run.agent : settings.agent?.name) ?? null;
  const known = AGENT_NAMES.find((name) => name === (agent ?? defaultAgent()));
  const proposal = run?.driver.kind === 'runner' ? undefined : waitingProposal(loop);
  const warnings = run ? runsWarnings(loop) : [];
  const chosen = readCache<StartChoices>(inStore(loop.store, 'startChoices'));
  const cyclesOf = (commits: BranchCommit[] = []): number[] => commits.flatMap(({ cycle }) => cycle ?? []);
  return {
    ...status,
    held: heldLines(loop, status),
    goal: clip(goal, GOAL_BYTES),
    whole_goal: Buffer.byteLength(goal) <= GOAL_BYTES,
    criteria: criteria.map(({ command }) => command),
    dod: status.dod.map((criterion) => ({
      ...criterion,
      label: criteria.find(({ command }) => maskSecrets(command) === criterion.command)?.label ?? '',
      output: plain((criterion.remote ? status.pull_request?.message : outputs.get(criterion.command)) ?? ''),
    })),
    agent,
    reports_cost: status.cost_usd > 0 || (known !== undefined && createAgent({ name: known }).reportsCost === true),
    workers: state.place?.workers ?? chosen?.workers ?? 1,
    worktree: state.place ? state.place.workspace === 'private' : (chosen?.worktree ?? null),
    sandbox: isSandboxed(state),
    warnings: warnings.map(inTerminal),
    warning_messages: warnings,
    review: review
      ? { commit: review.commit, final: review.final, findings: review.findings, problem: review.problem }
      : null,
    adopted: cyclesOf(work.commits?.filter(({ isAdopted }) => isAdopted)),
    reverted: cyclesOf([...work.reverted.values()]).filter((cycle) => !isOnBranch(work, cycle)),
    tip: work.tip ?? null,
    started: run ? new Date(run.startedAt).toISOString() : null,
    stopping: run?.stop !== undefined,
    pace: paceOf(state),
    score_better: settings.score?.better ?? null,
    proposal: (proposal?.criteria ?? []).map(({ command, label, passed, output }) => ({
      command,
      label,
      passed,
      output,
    })),
    proposed_cards: proposal?.cards ?? [],
    proposed_requirements: proposal?.requirements?.map((each) => requirementWords(each, proposal.cards)) ?? [],
    proposed_calls: proposal?.calls ? callsWords(proposal.calls) : null,
    proposed_services: proposal?.services ?? [],
    database_hosts: proposal?.hosts ?? [],
    suggestions: waitingSuggestions(loop).map((words) => clip(words, 600)),
    statuses: loop.board.statuses(),
    priorities: loop.board.priorities(),
  };
}
