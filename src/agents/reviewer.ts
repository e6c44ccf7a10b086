import type { AgentChoice, ReviewerSettings, Settings } from '../config/settings.ts';
import { defaultAgent, isInstalled } from './detect.ts';

export interface Reviewer extends ReviewerSettings {
  agent: AgentChoice;
}

/** What a run was started with. `working` is absent in a chat. */
export interface ReviewerFlags {
  reviewerCmd?: string | undefined;
  agentCmd?: string | undefined;
  working?: AgentChoice | undefined;
}

/** Who reviews in this run, if anyone. */
export function chooseReviewer(
  { reviewer, agent: named }: Settings,
  { reviewerCmd, agentCmd, working }: ReviewerFlags,
): Reviewer | undefined {
  const when = reviewer?.when ?? 'finish';
  if (reviewerCmd !== undefined) return { when, agent: { name: 'command', command: reviewerCmd } };
  if (!reviewer) return undefined;
  if (reviewer.agent) return { when, agent: reviewer.agent };
  // Scaffold wrote `finish` for the CLI beside it. Nobody has asked for that of a command that takes the CLI's place.
  if (agentCmd !== undefined && when === 'finish' && named && named.name !== 'command') return undefined;
  if (working) return { when, agent: working };
  const name = defaultAgent();
  if (name && !(named && isInstalled(named))) return { when, agent: { name } };
  // With no CLI installed the call fails, and says what to install. The work must not pass for reviewed.
  return { when, agent: named ?? { name: 'claude' } };
}
