/** The CLIs that have an adapter, in the order of preference. Gemini CLI serves no personal accounts, so it comes last. */
export const CLIENT_NAMES = ['claude', 'codex', 'opencode', 'gemini'] as const;
/** These speak the Agent Client Protocol. Other programs have some of these names, so none is chosen unasked. */
const ACP_NAMES = ['copilot', 'cursor', 'kiro', 'goose', 'qwen', 'auggie'] as const;
export const AGENT_NAMES = [...CLIENT_NAMES, ...ACP_NAMES] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];
export type AgentName = (typeof AGENT_NAMES)[number];

/** An agent that goal-loop knows by name, any shell command, or any command that speaks ACP. */
export type AgentChoice = ({ name: AgentName } | { name: 'command' | 'acp'; command: string }) & {
  model?: string;
  args?: string[];
  /** Whether the agent's commands may use the network, where its CLI can tell. */
  network?: boolean;
};

/** What the person opens in the sandbox, beyond what is open in any. */
export interface SandboxSettings {
  write?: string[] | undefined;
  /** Paths, and `$NAME` for a variable. */
  read?: string[] | undefined;
  network?: string[] | undefined;
  sockets?: boolean | undefined;
}

export interface ScoreSettings {
  run: string;
  better: 'lower' | 'higher';
  /** A score to reach, or a gain over the baseline in per cent. */
  goal?: Amount;
  runs: number;
  minGain?: Amount;
  timeoutMs?: number;
}

export interface Amount {
  value: number;
  percent: boolean;
}

export interface ReviewerSettings {
  when: 'finish' | 'step';
  /** Absent: the agent that does the work, afresh. */
  agent?: AgentChoice | undefined;
}

/** Two shell commands: one that starts a server or a database, and one that passes once that answers. */
export interface Service {
  start: string;
  ready: string;
}

export interface NotifySettings {
  desktop?: boolean;
  command?: string;
  webhook?: string;
}

/** LOOP.md's front matter, validated, with the defaults filled in. Plain JSON, since the ledger keeps a frozen copy. */
export interface Settings {
  dir: string;
  /** Absent: the first agent CLI that is installed. */
  agent?: AgentChoice;
  fallback?: AgentChoice;
  /** With no name: the loop's own agent, with this model or these arguments. */
  escalate?: AgentChoice | Pick<AgentChoice, 'model' | 'args'>;
  sandbox?: SandboxSettings;
  /** `affected` is absent for `auto`, and a string is a command. */
  tests?: { run: string; allowEdits: boolean; affected?: boolean | string | undefined; fullEvery?: number | undefined };
  verify: string[];
  target: string[];
  protect: string[];
  score?: ScoreSettings;
  reviewer?: ReviewerSettings;
  setup?: string;
  services?: Service[];
  /** Hosts in `.env` whose data may be destroyed. */
  disposableHosts?: string[] | undefined;
  /** The path of a brief template, from the anchor. */
  brief?: string;
  notify?: NotifySettings;
  intervalMs: number;
  cycleTimeoutMs: number;
  checkTimeoutMs: number;
  /** The person wrote the default's value, so it is a limit all the same. */
  checkTimeoutIsSet?: true | undefined;
  /** The most cards in one brief. Absent where that adapts freely. */
  batch?: number | undefined;
  repairs: number;
  cardAttempts: number;
  patience: number;
  /** How long a pull request's checks may take to appear. */
  prGraceMs?: number | undefined;
  mode: 'auto' | 'copilot';
  maxCycles?: number;
  maxRuntimeMs?: number;
  maxCost?: number;
  breaker?: number;
}

export const DEFAULT_SETTINGS: Settings = {
  dir: '.',
  verify: [],
  target: [],
  protect: [],
  intervalMs: 0,
  cycleTimeoutMs: 30 * 60_000,
  checkTimeoutMs: 10 * 60_000,
  repairs: 2,
  cardAttempts: 5,
  patience: 20,
  mode: 'auto',
};

export const DEFAULT_FULL_EVERY = 10;

/** Undefined where the person set no limit on checks. */
export function fixedTimeoutOf({ checkTimeoutMs, checkTimeoutIsSet }: Settings): number | undefined {
  return checkTimeoutIsSet || checkTimeoutMs !== DEFAULT_SETTINGS.checkTimeoutMs ? checkTimeoutMs : undefined;
}

export type SourceName = 'tests' | 'diagnostics' | 'todo';

/** GOAL.md's front matter, validated, with the defaults filled in. */
export interface DiscoverySettings {
  sources: SourceName[];
  /** The person listed `todo` themselves, so the goal is about the markers. */
  markersAreTheGoal: boolean;
  markers: string[];
  /** Globs or /regexes/ of paths in which markers are not looked for. */
  exclude: string[];
  /** Commands that print a finding a line. */
  commands: string[];
  /** JUnit XML files (globs) that the test command writes. */
  junit: string[];
  /** The most cards that one pass makes for each source. */
  maxNewCards: number;
}

export const DEFAULT_DISCOVERY: DiscoverySettings = {
  sources: ['tests', 'diagnostics', 'todo'],
  markersAreTheGoal: false,
  markers: ['TODO', 'FIXME', 'XXX', 'HACK'],
  exclude: [],
  commands: [],
  junit: [],
  maxNewCards: 20,
};

export interface Criterion {
  command: string;
  /** The words beside the command, if any. */
  label: string;
}

/** All of an anchor that decides how a cycle is judged. */
export interface FrozenSettings {
  criteria: Criterion[];
  settings: Settings;
  discovery: DiscoverySettings;
}

export function goalIsAboutMarkers({ discovery, criteria }: FrozenSettings): boolean {
  const looksForThem = (command: string): boolean =>
    /\bdiscover\b.*--check/.test(command) || discovery.markers.some((marker) => command.includes(marker));
  return discovery.markersAreTheGoal || criteria.some(({ command }) => looksForThem(command));
}

/** The DoD asks for the whole suite. */
export function goalIsAboutTests({ settings: { tests }, criteria }: FrozenSettings): boolean {
  const runsThem = (command: string): boolean =>
    /\bdiscover\b.*--check/.test(command) ||
    command.split('&&').some((part) => part.replace(/\d?>.*/, '').trim() === tests?.run);
  return criteria.some(({ command }) => command === tests?.run || runsThem(command));
}
