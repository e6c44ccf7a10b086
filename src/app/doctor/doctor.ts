import { join } from 'node:path';
import { type AgentFlags, pickAgent } from '../../agents/detect.ts';
import { detectCommands } from '../../checks/detect/commands.ts';
import { CheckResults } from '../../checks/results.ts';
import { type CheckPlace, checksIn } from '../../checks/run-checks.ts';
import { DEFAULT_DISCOVERY, DEFAULT_SETTINGS, type FrozenSettings } from '../../config/settings.ts';
import { type Loop, loopAt } from '../../loop/loop.ts';
import { runnerOf } from '../../loop/runner.ts';
import { isSandboxed, sandboxOf } from '../../loop/sandbox.ts';
import { loopEnv } from '../../loop/worker.ts';
import { findLoops, type LoopChoice, matchLoops } from '../../state/locate.ts';
import { stepsInFlight } from '../../state/state.ts';
import { Interrupted } from '../../system/errors.ts';
import { findProgram } from '../../system/installation.ts';
import { findRepository } from '../../system/repository.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { plain } from '../../system/text.ts';
import type { Sandbox } from '../../workspace/sandbox/rules.ts';
import { examineAgent, examinePayer, examineReserve } from './agent.ts';
import { examineBoard, examineDocuments, examineRun } from './anchor.ts';
import { examineCommands } from './commands.ts';
import { type Area, causeAndFix, type Diagnosis, faultOf, warning } from './diagnosis.ts';
import { examineGit } from './git.ts';
import { examineHooks, type Installation } from './hooks.ts';
import { examineSandbox } from './sandbox.ts';
import { smokeTest } from './smoke.ts';
import { examineLeftBehind, examineWorkspaces, inTrialWorkspace, worksInCheckout } from './workspaces.ts';

export interface DoctorOptions extends LoopChoice, AgentFlags {
  sandbox?: boolean | undefined;
  smoke?: boolean | undefined;
  /** Given by the caller, since installing lies above this layer. */
  installation(root: string): Promise<Installation>;
  signal: AbortSignal;
}

/** `project` is null for what concerns no one loop. */
export type Result = Diagnosis & { project: string | null };

type Diagnoses = AsyncIterable<Diagnosis> | Iterable<Diagnosis>;

interface Visit extends DoctorOptions {
  /** A loop is at work in the checkout, so a check run now could spoil its step. */
  busy: boolean;
  /** The agents that have had their one real call. */
  called: Set<string>;
}

/** One part that cannot be read must not hide the faults of the others. */
async function* guarded(area: Area, diagnoses: Diagnoses): AsyncGenerator<Diagnosis> {
  try {
    yield* diagnoses;
  } catch (error) {
    yield faultOf(area, error);
  }
}

async function* examineWork(
  visit: Visit,
  frozen: FrozenSettings,
  root: string,
  loop?: Loop,
): AsyncGenerator<Diagnosis> {
  const { signal, smoke, called, busy } = visit;
  const { dir, fallback, escalate } = frozen.settings;
  const cwd = join(root, dir);
  const choice = pickAgent(visit, frozen.settings);
  const agent = await examineAgent(choice, cwd, signal);
  yield agent;
  if (choice && agent.status === 'ok') yield* examinePayer(choice);
  const blocked = new Set<string>();
  const isOn = visit.sandbox || frozen.settings.sandbox || (loop && isSandboxed(loop.ledger.read()));
  const sandboxAt = (folder: string): Sandbox => ({
    root: folder,
    guarded: [],
    ...(loop && sandboxOf(loop, folder, true)),
    opened: [frozen.settings.sandbox ?? {}],
    onBlocked: (message) => blocked.add(message),
  });
  const sandbox = isOn ? sandboxAt(root) : undefined;
  const tried = sandbox && (await examineSandbox(sandbox, signal));
  if (tried) yield tried;
  if (tried?.status === 'fault') return;
  if (smoke && choice && agent.status === 'ok' && !called.has(JSON.stringify(choice))) {
    called.add(JSON.stringify(choice));
    yield await smokeTest(choice, cwd, signal, sandbox);
  }
  if (fallback) yield await examineReserve('The fallback', fallback, cwd, signal);
  if (escalate && 'name' in escalate) yield await examineReserve('To escalate to', escalate, cwd, signal);
  const env = loop ? loopEnv(loop) : {};
  const placeAt = (folder: string): CheckPlace => ({
    root: folder,
    env,
    signal,
    sandbox: () => sandbox && sandboxAt(folder),
  });
  const examineWith = (results?: CheckResults): AsyncGenerator<Diagnosis> =>
    examineCommands(frozen, { cwd, env }, results);
  const repository = findRepository(root);
  const isInPlace = !repository || (loop !== undefined && worksInCheckout(loop));
  // A running loop's checks may be using the same database or ports.
  if (isInPlace ? busy : loop && runnerOf(loop)?.alive) yield* guarded('commands', examineWith());
  else if (isInPlace) yield* guarded('commands', examineWith(new CheckResults(frozen, checksIn(placeAt(root)))));
  else yield* guarded('commands', inTrialWorkspace({ repository, loop, frozen }, placeAt, examineWith));
  for (const message of blocked) yield warning('sandbox', ...causeAndFix(message, 'Open it under sandbox in LOOP.md.'));
}

async function* examineLoop(visit: Visit, loop: Loop): AsyncGenerator<Diagnosis> {
  const frozen = yield* examineDocuments(loop);
  yield* guarded('board', examineBoard(loop));
  yield* guarded('loop', examineRun(loop));
  yield* guarded('disk', examineWorkspaces(loop));
  yield* examineWork(visit, frozen, loop.root, loop);
}

/** With no loop yet, it looks at what scaffold would choose. */
async function* examineProject(visit: Visit, cwd: string, root: string): AsyncGenerator<Diagnosis> {
  yield warning('loop', 'There is no loop here yet.', 'goal-loop scaffold --project NAME --goal "..."');
  const { tests, lint, typecheck, setup } = detectCommands(cwd, root);
  const verify = [lint, typecheck].flatMap((command) => command ?? []);
  const dir = cwd.slice(root.length) || '.';
  const settings = {
    ...DEFAULT_SETTINGS,
    dir,
    verify,
    setup,
    tests: tests ? { run: tests, allowEdits: false } : undefined,
  };
  yield* examineWork(visit, { criteria: [], settings, discovery: DEFAULT_DISCOVERY }, root);
  if (!tests) yield warning('commands', 'No test command was found.', 'Give scaffold your own, with --dod or --tests.');
}

function isAtWork({ ledger }: Loop): boolean {
  const state = ledger.read();
  return (
    state.run?.workspace === 'checkout' || stepsInFlight(state).some(({ workspace }) => workspace.kind === 'checkout')
  );
}

/** Yields each result as it is known. It fixes nothing, and records nothing. */
export async function* examine(options: DoctorOptions): AsyncGenerator<Result> {
  const { cwd = process.cwd(), project, anchorDir, signal } = options;
  const hasLoop = (project ?? anchorDir) !== undefined || findLoops(cwd).length > 0;
  const loops = hasLoop ? matchLoops(options).map(loopAt) : [];
  const root = loops[0]?.root ?? findRepository(cwd)?.root ?? cwd;
  const neighbours = [...loops, ...findLoops(root).map(loopAt)];
  const visit = { ...options, busy: neighbours.some(isAtWork), called: new Set<string>() };
  async function* hooks(): AsyncGenerator<Diagnosis> {
    if (findProgram('git')) yield* examineHooks(await options.installation(root));
  }
  const parts: [project: string | null, diagnoses: Diagnoses][] = [
    [null, guarded('git', examineGit(root, neighbours, signal))],
    [null, guarded('hooks', hooks())],
    [null, guarded('disk', examineLeftBehind(root, neighbours))],
  ];
  if (!hasLoop) parts.push([null, examineProject(visit, cwd, root)]);
  for (const loop of loops) parts.push([loop.project, guarded('loop', examineLoop(visit, loop))]);
  const safe = (text: string): string => maskSecrets(plain(text));
  for (const [name, diagnoses] of parts) {
    for await (const diagnosis of diagnoses) {
      if (signal.aborted) throw new Interrupted();
      const shown = diagnosis.fix === null ? diagnosis : { ...diagnosis, fix: safe(diagnosis.fix) };
      yield { project: name, ...shown, message: safe(diagnosis.message) };
    }
  }
}
