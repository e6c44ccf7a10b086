import type { CommandResult } from '../checks/command.ts';
import type { Diagnostic } from '../checks/findings/diagnostic-forms.ts';
import type { ErrorCounts } from '../checks/findings/error-counts.ts';
import type { CheckResults } from '../checks/results.ts';
import type { TestReport } from '../checks/test-report.ts';
import type { FrozenSettings } from '../config/settings.ts';
import type { CardSettings } from '../state/entries.ts';
import type { LoopState } from '../state/state.ts';
import type { DoubtSubject, ProvingTest, Report } from '../state/verdict.ts';
import type { LineChange } from '../system/git.ts';
import type { Change } from '../workspace/workspace.ts';

/** The checks' results before the agent's turn. Plain JSON, since another process may judge the step. */
export interface Baseline {
  passed: Record<string, boolean>;
  /** The commands that exited 0, and failed only because no test ran. */
  ranNoTest?: string[] | undefined;
  report?: TestReport | undefined;
  /** Some tests' results stood from an earlier commit. */
  isPartial?: boolean | undefined;
  /** For each red check whose errors can be read. */
  errors?: Record<string, ErrorCounts> | undefined;
}

/** A step before the gate, and what the rules may ask about it. */
export interface Submission {
  frozen: FrozenSettings;
  cardSettings: CardSettings;
  select: string[] | undefined;
  report: Report | undefined;
  /** Why the agent did it so, in its own words. */
  account: string;
  /** The goal, and the card's text. */
  task(): string;
  /** The hashes of the lines that have gone back to the agent as shortcuts. */
  questioned: string[];
  /** False where a repair would be a rejection, since none is left. */
  mayRepair: boolean;
  changes: Change[];
  lineChanges(): Promise<LineChange[]>;
  storedSizes(path: string): Promise<{ old: number; now: number }>;
  trackedFiles(): Promise<string[]>;
  touchedOwn: string[];
  /** Files that were handed to the agent with conflict markers in them. */
  conflicts: string[];
  /** Submodules that the step sets to a commit that their remote lacks. */
  unpushed: string[];
  inGit: boolean;
  /** The loop began with no code, so all the settings that steer checks are its own. */
  isNewProject(): Promise<boolean>;
  before: Baseline;
  after: CheckResults;
  flaky: string[];
  /** The most tests that have passed at once in this run. */
  mostPassing: number | undefined;
  score: LoopState['score'];
  /** Its card asks for a better score. On any other, the score need only be no worse. */
  isAboutScore(): boolean;
  /** Gives the work a way to measure the code before the step. Undefined where only the recorded score stands for it. */
  withOldCode<T>(work: (old: CheckResults | undefined) => Promise<T>): Promise<T>;
  /** Stand for the passing tests that this loop wrote. */
  wroteTests: string[];
  /** The lines of the branch that have a doubt on them. */
  doubtedLines: DoubtSubject[];
  /** The snapshots whose change waits for the person already. */
  doubtedSnapshots: string[];
  /** The commands and the tests that prove cards. */
  proofs(): string[];
  provingTests(): ProvingTest[];
  /** As the last kept commit had it. */
  oldFile(path: string): Promise<Buffer | undefined>;
  /** As the branch that the loop started from has it. */
  startFile(path: string): Promise<Buffer | undefined>;
  /** The files of the step that the checks wrote, and not the agent. */
  writtenByChecks: string[];
  /** As git has it, which tells a link and a program from a plain file. */
  oldMode(path: string): Promise<number | undefined>;
  newFile(path: string): Buffer | undefined;
  /** Without reading the file. `link` is where a symbolic link leads. */
  newEntry(path: string): { size: number; link?: string | undefined } | undefined;
  /** The errors that a check's result names. Undefined where it could not look at everything. */
  errorsOf(result: CommandResult): Diagnostic[] | undefined;
  /** Code of installed packages that was edited during the step. */
  patchedDependencies(): Promise<string[]>;
}

export function mayEditTests({ frozen, cardSettings }: Pick<Submission, 'frozen' | 'cardSettings'>): boolean {
  return cardSettings.mayEditTests || frozen.settings.tests?.allowEdits === true;
}

const known = new WeakMap<Submission, Map<unknown, unknown>>();

/** Works something out once for a submission, however many rules ask. */
export function once<T>(work: (submission: Submission) => T): (submission: Submission) => T {
  return (submission) => {
    const answers = known.get(submission) ?? new Map();
    known.set(submission, answers);
    if (!answers.has(work)) answers.set(work, work(submission));
    return answers.get(work);
  };
}
