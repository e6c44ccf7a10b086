import { basename, extname, join } from 'node:path';
import type { TestRun } from '../../checks/test-report.ts';
import { isManifest } from '../../gate/migration.ts';
import { commandKind } from '../../gate/rules/replay/command-kinds.ts';
import { isCode, looksLikeFixture, looksLikeTest } from '../../gate/test-files/roles.ts';
import { byId, namedTests } from '../../gate/test-results.ts';
import { inStore } from '../../state/store.ts';
import { Refusal } from '../../system/errors.ts';
import { readIfPresent, writeAtomic } from '../../system/files.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, oneLine } from '../../system/text.ts';
import { trackedFiles } from '../../workspace/packages/sets.ts';
import type { AtTip } from '../landing/tip.ts';

/*
 * A suite that runs in a container which mounts the checkout passes whatever a workspace holds. Once for a loop, the
 * workspace's code is broken on purpose, and a test that passes must notice.
 */

const BROKEN_CODE = Buffer.from('goal-loop broke this file (on purpose, in a copy\n}{ "\n').toString('base64');

/** A script may be what leads the suite elsewhere, so it must stay whole. */
const isScript = (path: string): boolean => /\.(sh|bash)$|(^|\/)(scripts?|bin|tools)\/|(^|\/)manage\.py$/.test(path);

/** The runner itself has said that a test loads a source file of the workspace. */
function loadsSource({ report }: TestRun, source: Set<string>): boolean {
  return Object.values(report?.loads ?? {}).some((paths) => paths.some((path) => source.has(path)));
}

/** Whether a test file imports one of the source files, and does not put a mock in its place. */
function importsSource(text: string, source: string[]): boolean {
  const imports = text.split('\n').filter((line) => /\b(import|require)\b/.test(line) && !/\bimport type\b/.test(line));
  const words = new Set(imports.flatMap((line) => line.match(/(?<=[./])[\w-]+/g) ?? []));
  return !/mock/i.test(text) && source.some((path) => words.has(basename(path, extname(path))));
}

/** Only a proof counts: tests that ran as ever, although they or the code that they import could not have. */
async function isBlind({ worker, results }: AtTip, run: TestRun): Promise<boolean> {
  const { root } = worker.workspace;
  const { command } = run.result;
  const code = (await trackedFiles(root)).filter(
    (path) => isCode(path) && !isManifest(path) && !isScript(path) && !command.includes(basename(path)),
  );
  const passing = namedTests(run.report).filter(({ status }) => status === 'passed');
  const testFiles = new Set([...code.filter(looksLikeTest), ...passing.flatMap(({ file }) => file ?? [])]);
  const source = code.filter((path) => !testFiles.has(path) && !looksLikeFixture(path));
  if (source.length === 0 || loadsSource(run, new Set(source))) return false;
  const passesWithBroken = async (paths: string[]): Promise<boolean> => {
    const broken = results.lookingAt(
      paths.map((path) => ({ path, content: BROKEN_CODE })),
      undefined,
    );
    const again = await broken.tests();
    const now = byId(again?.report?.tests ?? []);
    return passing.length > 0
      ? passing.every(({ id }) => now.get(id)?.status === 'passed')
      : again?.result.passed === true;
  };
  if (!(await passesWithBroken(source))) return false;
  const passingFiles = passing.length > 0 ? new Set(passing.flatMap(({ file }) => file ?? [])) : testFiles;
  if (
    passing.length > 0 &&
    [...passingFiles].some((file) => importsSource(readIfPresent(join(root, file)) ?? '', source))
  )
    return true;
  const tests = code.filter((path) => testFiles.has(path));
  return tests.length > 0 && passesWithBroken([...source, ...tests]);
}

/** Refuses a suite that does not look at the workspace. It waits until some test passes. */
export async function verifySuiteSeesWorkspace(tip: AtTip): Promise<void> {
  const { loop, worker, results } = tip;
  const run = worker.ref.kind === 'private' ? await results.tests() : undefined;
  const seen = inStore(loop.store, 'suiteSeesWorkspace');
  if (!run || readIfPresent(seen) === run.result.command || commandKind(run.result.command) === 'text') return;
  const somePass = run.report ? namedTests(run.report).some(({ status }) => status === 'passed') : run.result.passed;
  if (!somePass) return;
  if (await isBlind(tip, run))
    throw new Refusal(phrase('sight.blind', { command: codeSpan(oneLine(run.result.command)), checkout: loop.root }), {
      name: 'use-checkout',
    });
  writeAtomic(seen, run.result.command);
}
