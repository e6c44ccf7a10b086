import type { Conversation, Spend } from '../state/verdict.ts';
import type { ProcessId } from '../system/process-id.ts';
import type { Sandbox } from '../workspace/sandbox/rules.ts';

export type Session = Omit<Conversation, 'agent'>;

/** The top of a private copy, and of the person's checkout. Agents keep trust and some settings by the latter's path. */
export interface CopyOf {
  root: string;
  checkout: string;
}

export interface TurnRequest {
  brief: string;
  cwd: string;
  /** Set where `cwd` lies in a copy on the person's own machine. */
  copyOf?: CopyOf | undefined;
  /** Laid over the environment. */
  env: NodeJS.ProcessEnv;
  /** The conversation to go on with, from an earlier result. */
  resume?: Session | undefined;
  /** What is left of `max_cost`, for a CLI that can hold itself to it. */
  budgetUsd?: number | undefined;
  timeoutMs: number;
  sandbox?: Sandbox | undefined;
  signal: AbortSignal;
  /** Where the raw output is appended, masked and capped. */
  logFile: string;
  onStart?: (id: ProcessId) => void;
  /** What the turn has used so far. */
  onUsage?: (usage: Spend) => void;
  /** One short line for what the agent is doing now. */
  onAction?: (action: string) => void;
}

export type AgentFailure =
  /** A usage or rate limit. `resetsAt` is in epoch milliseconds. */
  | { kind: 'limit'; message: string; resetsAt?: number }
  /** `message` names the fix for sign-in, billing and a missing CLI. */
  | {
      kind: 'overload' | 'network' | 'sign-in' | 'billing' | 'missing' | 'start' | 'crash' | 'timeout' | 'aborted';
      message: string;
    };

export interface TurnResult {
  /** The agent's last words, at most 256 KB from their end. */
  reply: string;
  failure?: AgentFailure;
  /** To hand back as `resume`. */
  conversation?: Session;
  /** For this turn alone, also after a resume. */
  usage: Spend;
  /** The tool calls that the CLI refused. */
  denied: string[];
  /** Where the CLI found an API key that the environment does not show. */
  keySource?: string | undefined;
}

export interface Payer {
  /** Such as `your Claude sign-in`. */
  who: string;
  /** The variable whose key is used even where the person has a subscription. */
  overriding?: string;
}

export interface Agent {
  name: string;
  /** One line that tells the person what the agent is allowed to do. */
  permissions: string;
  /** Undefined where only a turn can tell. */
  reportsCost: boolean | undefined;
  payer: Payer | undefined;
  /** Never throws for a failure of the agent. What it left in the background is the caller's to end. */
  run(request: TurnRequest): Promise<TurnResult>;
}
