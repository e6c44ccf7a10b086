import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { runCommand } from '../../src/checks/command.ts';
import { checksIn } from '../../src/checks/run-checks.ts';
import { runTests } from '../../src/checks/run-tests.ts';
import { scratch, until, writeFiles } from '../support/repo.ts';

export const NASTY = 'it\'s "$(touch pwned)" `x` (a+b)*? [ü] \\d | $HOME';

/** A project in a folder with an awkward name. `modules` becomes its node_modules. */
export function project(files, { modules = '', name = "my prö'ject", env = {} } = {}) {
  const root = join(scratch(), name);
  writeFiles(root, { '.keep': '', ...files });
  if (modules) symlinkSync(modules, join(root, 'node_modules'));
  const context = { root, cwd: root, env: { npm_config_update_notifier: 'false', ...env }, timeoutMs: 150_000 };

  async function run(command, { junit = [], ...overrides }: Record<string, unknown> = {}) {
    const { result, report } = await runTests(command, { ...context, ...overrides }, { junit });
    const tests = report?.tests ?? [];
    return {
      result,
      report,
      statuses: Object.fromEntries(tests.map((test) => [test.id, `${test.status}${test.wholeFile ? ' file' : ''}`])),
      test: (part) => tests.find((test) => test.id === part) ?? tests.find((test) => test.id.includes(part)),
    };
  }

  /** Runs it as the loop runs its suite. */
  async function check(command, choice = {}) {
    const commands = [{ command, readTests: true, mustRunTests: true, ...choice }];
    return (await checksIn(context)({ commands, dir: '.', timeoutMs: context.timeoutMs, junit: [] }))[0];
  }

  return {
    root,
    run,
    check,
    async expectNoTestRan(command) {
      const run = await check(command);
      expect(run.result, JSON.stringify(run)).toMatchObject({ exitCode: 0, passed: false });
      expect(run.result.output).toContain('No test ran');
    },
    write: (more) => writeFiles(root, more),
    shell: (command) => runCommand(command, context),
    /** The names of the tests that a failure's own command runs. */
    async ranBy(test) {
      const { report, result } = await run(test.command);
      expect(result.passed, result.output).toBe(false);
      return report.tests.filter(({ status }) => status !== 'skipped' && status !== 'todo').map(({ name }) => name);
    },
    /** Runs a command whose test writes the file `hanging` and then hangs, and ends it there. */
    async runUntilHung(command) {
      const stop = new AbortController();
      const running = run(command, { signal: stop.signal });
      await until(() => existsSync(join(root, 'hanging')));
      stop.abort();
      return running;
    },
  };
}

export function packageJson(test, more = {}) {
  return JSON.stringify({ ...more, scripts: { test, ...more.scripts } });
}
