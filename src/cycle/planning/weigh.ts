import { expectedCalls } from '../../cards/groups.ts';
import { DRAINED, DRAINED_LABEL, isBoardDrained, isOpen, isPlanned } from '../../cards/kinds.ts';
import { inOrderOfWork, orderProblems } from '../../cards/reported.ts';
import { excerptOf } from '../../checks/findings/excerpt.ts';
import { missingProgram } from '../../checks/programs.ts';
import type { Criterion, Service } from '../../config/settings.ts';
import { goalIsAboutTests } from '../../config/settings.ts';
import { unconfirmedHosts } from '../../loop/loop.ts';
import { waitingSuggestions } from '../../loop/suggestions.ts';
import { checkContext } from '../../loop/worker.ts';
import type { ReportedCard, Requirement } from '../../state/verdict.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, listSome, oneLine } from '../../system/text.ts';
import type { AtTip } from '../landing/tip.ts';
import { boxesToPlan, whyProposalIsOld } from './asked.ts';
import { requirementProblems, uncoveredBoxes } from './coverage.ts';

/** The agent's plan and criteria, ready to be put to the person. */
export interface Proposal {
  kind: 'confirm';
  /** The cycle that proposed it. */
  cycle: number;
  /** The agent's, then those that goal-loop adds. */
  criteria: (Criterion & { passed: boolean; output: string; isAgents: boolean })[];
  /** In the order of work. */
  cards: ReportedCard[];
  /** Absent in one that an earlier release saved. */
  requirements?: Requirement[];
  services?: Service[];
  /** How many calls of the agent to expect. */
  calls?: number;
  /** The hosts of databases in `.env`, for which the services wait. */
  hosts?: string[];
}

const OUTPUT_BYTES = 600;

/** A command that passes before any work, or that another card has too, would hand a card off with its work undone. */
async function withSoundProofs(cards: ReportedCard[], { results }: AtTip): Promise<ReportedCard[]> {
  const sound: ReportedCard[] = [];
  for (const card of cards) {
    const isOwn = cards.filter(({ verify }) => verify === card.verify).length === 1;
    const isSound = card.verify && isOwn && !(await results.run(card.verify)).passed;
    const kept =
      card.verify && !isSound ? phrase('proposal.weak-proof', { command: codeSpan(oneLine(card.verify, 1000)) }) : '';
    sound.push(kept ? { ...card, verify: undefined, body: [card.body, kept].filter(Boolean).join('\n\n') } : card);
  }
  return sound;
}

/** A plan counts as a criterion, and so does a suite with no red test now, since a card may leave a red test behind. */
async function addedCriteria({ loop, results }: AtTip, hasPlan: boolean): Promise<Proposal['criteria']> {
  const { frozen } = loop.ledger.read();
  const { result: suite, ranNoTest } = (await results.tests()) ?? {};
  const needsSuite = suite && (suite.passed || ranNoTest) && !goalIsAboutTests(frozen);
  return [
    ...(needsSuite ? [{ command: suite.command, label: 'the tests pass', passed: suite.passed }] : []),
    ...(hasPlan ? [{ command: DRAINED, label: DRAINED_LABEL, passed: false }] : []),
  ].map((criterion) => ({ ...criterion, output: '', isAgents: false }));
}

/** The agent's proposal where it is worth putting to the person; else what is wrong with it, if anything is. */
export async function weighProposal(tip: AtTip): Promise<Proposal | { kind: 'ask'; problem?: string }> {
  const { loop, worker, results } = tip;
  const { proposal, frozen, lastCycle } = loop.ledger.read();
  if (!proposal)
    return {
      kind: 'ask',
      problem: lastCycle > 0 && loop.ledger.read().kept === 0 ? phrase('proposal.none') : undefined,
    };
  if (whyProposalIsOld(loop, waitingSuggestions(loop))) return { kind: 'ask' };
  const { cwd, env } = checkContext(worker, frozen);
  const { cards: onBoard } = loop.board.list();
  const commands = [
    ...proposal.criteria.map(({ command }) => command),
    ...proposal.cards.flatMap(({ verify }) => verify ?? []),
    ...proposal.services.flatMap(({ start, ready }) => [start, ready]),
  ];
  const boxes = uncoveredBoxes(boxesToPlan(loop), proposal, onBoard);
  const program = commands.map((command) => missingProgram(command, cwd, env.PATH ?? '')).find(Boolean);
  const problems = [
    ...proposal.leftOut,
    ...orderProblems(proposal.cards, onBoard),
    ...requirementProblems(proposal, onBoard),
    ...(boxes.length > 0 && !proposal.isSecondTry
      ? [
          phrase('proposal.boxes', {
            boxes: listSome(
              boxes.map((box) => `"${box}"`),
              30,
            ),
          }),
        ]
      : []),
    ...(program ? [phrase('proposal.missing', { program })] : []),
  ];
  if (problems.length > 0) return { kind: 'ask', problem: problems.join(' ') };
  const agents: Proposal['criteria'] = [];
  for (const { command, label } of proposal.criteria.filter((each) => !isBoardDrained(each.command))) {
    const { passed, output, exitCode, ending } = await results.run(command);
    const end = ending === 'timeout' ? '(timed out)' : `(exit ${exitCode})`;
    agents.push({
      command,
      label,
      passed,
      isAgents: true,
      output: passed ? '' : `${excerptOf(output.trim(), OUTPUT_BYTES)}\n${end}`.trim(),
    });
  }
  // What the agent has passed over twice gets a card all the same.
  const cards = [...proposal.cards, ...boxes.map((title) => ({ title }))];
  const hasPlan = cards.length > 0 || onBoard.some((card) => isPlanned(card) && isOpen(card));
  const added = (await addedCriteria(tip, hasPlan)).filter(
    ({ command }) => !agents.some((own) => own.command === command),
  );
  const criteria = [...agents, ...added];
  if (criteria.every(({ passed }) => passed)) return { kind: 'ask', problem: phrase('proposal.green') };
  const services = frozen.settings.services?.length ? [] : proposal.services;
  return {
    kind: 'confirm',
    cycle: proposal.cycle,
    criteria,
    cards: await withSoundProofs(inOrderOfWork(cards), tip),
    requirements: proposal.requirements,
    calls: expectedCalls(cards, loop.ledger.read()),
    services,
    hosts: services.length > 0 ? unconfirmedHosts(loop) : [],
  };
}
