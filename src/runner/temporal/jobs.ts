import type { TurnRequest, TurnResult } from '../../agents/agent.ts';
import type { CheckRequest } from '../../checks/run-checks.ts';
import type { ServicePlan } from '../../checks/services/supervisor.ts';
import type { TestRun } from '../../checks/test-report.ts';
import type { AgentChoice, FrozenSettings, SandboxSettings } from '../../config/settings.ts';
import type { Preparation } from '../../workspace/copy/project-copy.ts';

/* What a runner and its workers say to each other. */

/** Raise it when any of these shapes changes. */
export const PROTOCOL = 2;

/** All that enters Temporal's history on the way out. */
export interface Ticket {
  protocol: number;
  exchange: string;
  /** The job's commit. It has the files to work on, its parent is the commit under them, and its message is the job. */
  ref: string;
  commit: string;
}

/** All that enters it on the way back: the job commit with the files afterwards, and the answer. */
export type Receipt = Pick<Ticket, 'ref' | 'commit'>;

export type Task =
  | {
      kind: 'turn';
      agent: AgentChoice;
      request: Pick<TurnRequest, 'brief' | 'cwd' | 'timeoutMs' | 'budgetUsd'>;
      /** The anchor's files that the brief names, by their paths in it. */
      files: Record<string, string>;
      services: ServicePlan;
      preparation: Preparation & { timeoutMs: number };
    }
  | {
      kind: 'checks';
      request: CheckRequest;
      slowness: number | undefined;
      /** A slot that has not seen this mark makes its workspace for checks anew. */
      renewal: string | undefined;
    };

export interface Job {
  task: Task;
  /** The folder's name, which tools such as Docker Compose go by. */
  name: string;
  env: NodeJS.ProcessEnv;
  sandbox: SandboxSettings | undefined;
}

export interface Answer {
  turn?: { result: TurnResult; log: string };
  runs?: TestRun[];
  /** Set in the place of both where the worker cannot reach a package registry. */
  outage?: string;
  /** What the sandbox blocked. */
  blocked: string[];
  /** The files as the job got them, so that a late answer can be told from one that changed nothing. */
  treeBefore: string;
}

/** In a job commit these stand for the working tree and the anchor, whose paths differ on each machine. */
export const PLACES = { root: '@@goal-loop-root@@', anchor: '@@goal-loop-anchor@@' } as const;

/** Replaces paths in every string of some JSON. */
export function withPaths(json: string, pairs: [from: string, to: string][]): string {
  const quoted = (path: string): string => JSON.stringify(path).slice(1, -1);
  return pairs.reduce((text, [from, to]) => text.replaceAll(quoted(from), () => quoted(to)), json);
}

export function taskQueue(): string {
  return process.env.TEMPORAL_TASK_QUEUE || 'goal-loop';
}

/** goal-loop's own commands read the board, and a score's runs can be compared only on one machine. */
export function staysHere(command: string, { settings }: FrozenSettings): boolean {
  return /(^|[\s;&|(!])goal-loop\s/.test(command) || command === settings.score?.run;
}
