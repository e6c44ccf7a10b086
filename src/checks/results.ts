import type { Pin } from '../anchor/settings.ts';
import { type CheckContext, type CommandResult, runCommand } from './command.ts';
import { runTests } from './run-tests.ts';
import type { TestRun } from './test-report.ts';

/** Thrown out of whatever was running a check when the loop was told to stop. */
export class Interrupted extends Error {
  override readonly name: string = 'Interrupted';
}

/** The checks' results on one state of the files. Each distinct command runs once, when it is first asked for. */
export class CheckResults {
  /** How many commands this object has started. */
  ran = 0;

  constructor(
    private readonly pin: Pin,
    readonly context: CheckContext,
    private readonly onRun: ((command: string) => void) | undefined = undefined,
    readonly results: Map<string, TestRun> = new Map(),
  ) {}

  async run(command: string): Promise<CommandResult> {
    return (await this.read(command)).result;
  }

  async tests(): Promise<TestRun | undefined> {
    const { tests } = this.pin.settings;
    return tests && this.read(tests.run);
  }

  /** Runs any command anew, and reads its tests if it has some. */
  asTests(command: string): Promise<TestRun> {
    return this.start(command, true);
  }

  async all(commands: string[]): Promise<CommandResult[]> {
    const results: CommandResult[] = [];
    for (const command of commands) results.push(await this.run(command));
    return results;
  }

  forget(command: string): void {
    this.results.delete(command);
  }

  /** A commit or a moved card changes no file, and so only what asks git or goal-loop itself. */
  forgetBoardReaders(): void {
    const { tests, verify } = this.pin.settings;
    for (const command of this.results.keys()) {
      const asks = /(^|[\s;&|(`/])(goal-loop|kanban-md|git)\s/.test(command);
      if (asks && command !== tests?.run && !verify.includes(command)) this.forget(command);
    }
  }

  /** For another state of the files, or a second look at this one. */
  afresh(): CheckResults {
    return new CheckResults(this.pin, this.context, this.onRun);
  }

  private async read(command: string): Promise<TestRun> {
    const run = this.results.get(command) ?? (await this.start(command, command === this.pin.settings.tests?.run));
    this.results.set(command, run);
    return run;
  }

  private async start(command: string, readTests: boolean): Promise<TestRun> {
    this.ran++;
    this.onRun?.(command);
    const run = readTests
      ? await runTests(command, this.context, { junit: this.pin.discovery.junit })
      : { result: await runCommand(command, this.context) };
    if (run.result.ending === 'aborted') throw new Interrupted();
    return run;
  }
}
