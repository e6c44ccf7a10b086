import { type FrozenSettings, fixedTimeoutOf } from '../config/settings.ts';
import { simpleCommands } from '../config/shell.ts';
import { isTestCommand } from '../config/test-command.ts';
import { Interrupted } from '../system/errors.ts';
import { shortHash } from '../system/hash.ts';
import type { Overlay } from '../workspace/copy/overlay.ts';
import type { Change } from '../workspace/workspace.ts';
import { type Basis, runAffected } from './affected/run.ts';
import type { CommandResult } from './command.ts';
import type { CheckOrder, CheckRequest, RunChecks } from './run-checks.ts';
import type { Selection, TestRun } from './test-report.ts';

export interface Knowledge {
  known?: Map<string, TestRun> | undefined;
  /** With it, the suite runs only the tests that may have changed. */
  basis?: Basis | undefined;
  /** Where the results of other contents for some of the files are kept, by a name for those. */
  others?: ((name: string) => Map<string, TestRun>) | undefined;
}

export interface Trial {
  overlay?: Overlay | undefined;
  selection?: Selection | undefined;
  limitMs?: number | undefined;
}

export type CheckedFiles = Pick<CheckRequest, 'version' | 'overlay'>;

/** The `verify` commands that make something which tests or services may load. */
export function buildsOf({ settings }: FrozenSettings): string[] {
  return settings.verify.filter((command) => /\b(build|compile)\b/.test(command));
}

const nameOf = (...parts: unknown[]): string => shortHash(JSON.stringify(parts));

/** The checks' results on one state of the files. Each distinct command runs once, when it is first asked for. */
export class CheckResults {
  readonly known: Map<string, TestRun>;
  private basis: Basis | undefined;
  private readonly others: Knowledge['others'];

  constructor(
    readonly frozen: FrozenSettings,
    private readonly runChecks: RunChecks,
    private readonly files: CheckedFiles = {},
    { known = new Map(), basis, others }: Knowledge = {},
    private readonly started = { commands: 0, wrote: undefined as TestRun['wrote'] },
  ) {
    this.known = known;
    this.basis = basis;
    this.others = others;
  }

  /** How many commands this object and its second looks have started. */
  get ran(): number {
    return this.started.commands;
  }

  async run(command: string): Promise<CommandResult> {
    return (await this.read(command)).result;
  }

  async tests(): Promise<TestRun | undefined> {
    const { tests } = this.frozen.settings;
    return tests && this.read(tests.run);
  }

  /** The suite's result with nothing left out, which is then its result from here on. */
  async allTests(): Promise<TestRun | undefined> {
    const run = await this.tests();
    if (!run?.isPartial) return run;
    this.basis = undefined;
    this.forget(run.result.command);
    return this.tests();
  }

  /** They run in order. Plain commands go in one request, which on another machine is one trip. */
  async all(commands: string[]): Promise<CommandResult[]> {
    const due = [...new Set(commands)].filter((command) => !this.known.has(command));
    const hasSuite = due.some((command) => command === this.frozen.settings.tests?.run);
    const runs = hasSuite ? [] : await this.startAll(due.map((command) => this.orderFor(command)));
    const results: CommandResult[] = [];
    for (const command of commands) results.push((await this.read(command, runs[due.indexOf(command)])).result);
    return results;
  }

  /** Where no check has run yet, starts the services for nothing, so that `notReady` tells of them. */
  async tryServices(): Promise<void> {
    if (this.frozen.settings.services?.length && this.known.size === 0) await this.run(':');
  }

  /** Why the checks could not run on these files, if that is so. */
  get notReady(): string | undefined {
    return [...this.known.values()].find(({ wasNotReady }) => wasNotReady)?.result.output;
  }

  /** In a workspace: what the checks on these files have written. */
  get wrote(): TestRun['wrote'] {
    return this.started.wrote ?? [...this.known.values()].findLast(({ wrote }) => wrote)?.wrote;
  }

  /** Runs a command that need not be the suite, and reads it test by test where it can. */
  async runReadingTests(command: string): Promise<TestRun> {
    const known = this.others?.(`tests ${nameOf(this.files.overlay)}`);
    const run = known?.get(command) ?? (await this.start({ ...this.orderFor(command), readTests: true }));
    known?.set(command, run);
    return run;
  }

  /**
   * Runs some of the suite for an experiment, which `name` tells from others on the same files. Undefined where the
   * overlay breaks a build, since the tests would then see the last one.
   */
  async runTrial(name: string, { overlay, selection, limitMs }: Trial): Promise<TestRun | undefined> {
    const known = this.others?.(`trial ${nameOf(name, overlay, selection)}`) ?? new Map<string, TestRun>();
    const command = this.frozen.settings.tests?.run ?? '';
    const builds = overlay ? buildsOf(this.frozen).filter((build) => this.known.get(build)?.result.passed) : [];
    if (known.size === 0) {
      const orders = builds.map((build): CheckOrder => ({ command: build, readTests: false }));
      orders.push({ command, readTests: true, selection, trial: { limitMs } });
      for (const run of await this.lookingAt(overlay, undefined).startAll(orders)) known.set(run.result.command, run);
    }
    return builds.every((build) => known.get(build)?.result.passed) ? known.get(command) : undefined;
  }

  /** Runs a command whatever is known of it, and keeps no result. */
  runAnew(command: string, timeoutMs?: number): Promise<TestRun> {
    return this.start({ command, readTests: false }, timeoutMs);
  }

  forget(command: string): void {
    this.known.delete(command);
  }

  /** A commit or a moved card changes no file, and so only what asks git or goal-loop itself. */
  forgetBoardReaders(): void {
    const { tests, verify } = this.frozen.settings;
    for (const command of this.known.keys())
      if (readsBoard(command) && command !== tests?.run && !verify.includes(command)) this.forget(command);
  }

  /** A second look at the same files, or with an overlay a look at other contents, in which only those files' tests run. */
  afresh(overlay?: Overlay): CheckResults {
    if (!overlay) return this.lookingAt(this.files.overlay, this.basis);
    const earlier = this.known.get(this.frozen.settings.tests?.run ?? '');
    const changes = overlay.map(
      ({ path, content }): Change => ({ path, kind: content === undefined ? 'deleted' : 'modified' }),
    );
    return this.lookingAt(overlay, earlier && { earlier, changes });
  }

  lookingAt(overlay: Overlay | undefined, basis: Basis | undefined): CheckResults {
    const { others } = this;
    const known = overlay?.length ? others?.(nameOf(overlay, basis?.changes)) : undefined;
    return new CheckResults(
      this.frozen,
      this.runChecks,
      { ...this.files, overlay },
      { known, basis, others },
      this.started,
    );
  }

  /** A criterion or a card's proof that is a test command is listened to as well, to see that it runs a test. */
  private orderFor(command: string): CheckOrder {
    const isTests = command === this.frozen.settings.tests?.run || (isTestCommand(command) && !usesOutput(command));
    return { command, readTests: isTests, mustRunTests: isTests };
  }

  private async start(order: CheckOrder, timeoutMs?: number): Promise<TestRun> {
    return (await this.startAll([order], timeoutMs))[0] as TestRun;
  }

  private async startAll(commands: CheckOrder[], timeoutMs = fixedTimeoutOf(this.frozen.settings)): Promise<TestRun[]> {
    if (commands.length === 0) return [];
    const { settings, discovery } = this.frozen;
    this.started.commands += commands.length;
    const runs = await this.runChecks({
      ...this.files,
      commands,
      dir: settings.dir,
      timeoutMs,
      junit: discovery.junit,
      services: settings.services,
      setup: settings.setup ? { command: settings.setup, timeoutMs: settings.checkTimeoutMs } : undefined,
      builds: buildsOf(this.frozen),
    });
    this.started.wrote = runs.at(-1)?.wrote ?? this.started.wrote;
    if (runs.length < commands.length || runs.some(({ result }) => result.ending === 'aborted'))
      throw new Interrupted();
    return runs;
  }

  private runSuite(suite: string): Promise<TestRun> {
    const { settings } = this.frozen;
    const recordsLoads = settings.tests?.affected === undefined || settings.tests.affected === true;
    const run = (command: string, selection?: CheckOrder['selection']): Promise<TestRun> =>
      this.start({ command, readTests: true, mustRunTests: command === suite, selection, recordsLoads });
    return this.basis ? runAffected(settings, this.basis, run) : run(suite);
  }

  private async read(command: string, made?: TestRun): Promise<TestRun> {
    const isSuite = command === this.frozen.settings.tests?.run;
    const start = async (): Promise<TestRun> =>
      made ?? (isSuite ? this.runSuite(command) : this.start(this.orderFor(command)));
    const run = this.known.get(command) ?? (await start());
    this.known.set(command, run);
    return run;
  }
}

/** Listening changes what some runners print, so a command that goes on to read that is left alone. */
function usesOutput(command: string): boolean {
  const isKept = (file: string): boolean => !/^(\d|\/dev\/null)$/.test(file);
  return simpleCommands(command).some(({ after, outputs }) => after === '|' || after === '(' || outputs.some(isKept));
}

export function readsBoard(command: string): boolean {
  return /(^|[\s;&|(`/])(goal-loop|kanban-md|git)\s/.test(command);
}
