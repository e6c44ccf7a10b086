import type { Pin } from '../anchor/settings.ts';
import { Interrupted } from '../system/errors.ts';
import type { Overlay } from '../workspace/swap.ts';
import type { CommandResult } from './command.ts';
import type { CheckRequest, RunChecks } from './run-checks.ts';
import type { TestRun } from './test-report.ts';

/** The checks' results on one state of the files. Each distinct command runs once, when it is first asked for. */
export class CheckResults {
  constructor(
    readonly pin: Pin,
    private readonly runChecks: RunChecks,
    private readonly files: Pick<CheckRequest, 'tree' | 'overlay'> = {},
    readonly known: Map<string, TestRun> = new Map(),
    private readonly started = { commands: 0 },
  ) {}

  /** How many commands this object and its second looks have started. */
  get ran(): number {
    return this.started.commands;
  }

  async run(command: string): Promise<CommandResult> {
    return (await this.read(command)).result;
  }

  async tests(): Promise<TestRun | undefined> {
    const { tests } = this.pin.settings;
    return tests && this.read(tests.run);
  }

  async all(commands: string[]): Promise<CommandResult[]> {
    const results: CommandResult[] = [];
    for (const command of commands) results.push(await this.run(command));
    return results;
  }

  /** Runs a command whatever is known of it, and keeps no result. */
  async runAnew(command: string, how: { readTests?: boolean; timeoutMs?: number | undefined }): Promise<TestRun> {
    const { settings, discovery } = this.pin;
    const { readTests = false, timeoutMs = settings.checkTimeoutMs } = how;
    const commands = [{ command, readTests }];
    this.started.commands++;
    const [run] = await this.runChecks({
      ...this.files,
      commands,
      dir: settings.dir,
      timeoutMs,
      junit: discovery.junit,
    });
    if (!run || run.result.ending === 'aborted') throw new Interrupted();
    return run;
  }

  forget(command: string): void {
    this.known.delete(command);
  }

  /** A commit or a moved card changes no file, and so only what asks git or goal-loop itself. */
  forgetBoardReaders(): void {
    const { tests, verify } = this.pin.settings;
    for (const command of this.known.keys()) {
      const asks = /(^|[\s;&|(`/])(goal-loop|kanban-md|git)\s/.test(command);
      if (asks && command !== tests?.run && !verify.includes(command)) this.forget(command);
    }
  }

  /** A second look at the same files, or with an overlay a look at other contents. */
  afresh(overlay: Overlay | undefined = this.files.overlay): CheckResults {
    return new CheckResults(this.pin, this.runChecks, { ...this.files, overlay }, new Map(), this.started);
  }

  private async read(command: string): Promise<TestRun> {
    const readTests = command === this.pin.settings.tests?.run;
    const run = this.known.get(command) ?? (await this.runAnew(command, { readTests }));
    this.known.set(command, run);
    return run;
  }
}
