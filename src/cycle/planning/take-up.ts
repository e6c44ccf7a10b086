import { join } from 'node:path';
import { applyMoves, record } from '../../cards/moves.ts';
import { outwardStepOf } from '../../checks/detect/check-scripts.ts';
import { detectCommands } from '../../checks/detect/commands.ts';
import { Project } from '../../checks/detect/project.ts';
import { NOTHING } from '../../checks/run-checks.ts';
import { servicesWords } from '../../checks/services/with-services.ts';
import { addCriteria, setSettings } from '../../config/edit.ts';
import type { FrozenSettings } from '../../config/settings.ts';
import { freezeSettings, noteSettingsEdits } from '../../loop/frozen-settings.ts';
import type { Loop } from '../../loop/loop.ts';
import { unconfirmedHosts } from '../../loop/loop.ts';
import type { Worker } from '../../loop/worker.ts';
import { freshResults, versionAt } from '../../loop/worker.ts';
import type { AwaitedCommand } from '../../state/entries.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, listSome } from '../../system/text.ts';
import type { StepContext } from '../verdict.ts';

/* A plan may be for a project that is not there yet. Its commands and services go into LOOP.md as the branch gains them. */

const SERVICES_LIMIT_MS = 60_000;

function commandsIn(
  { workspace: { root } }: Worker,
  { settings }: FrozenSettings,
): Partial<Record<AwaitedCommand, string>> {
  const cwd = join(root, settings.dir);
  const { build, ...others } = detectCommands(cwd, root);
  return { ...others, build: build && !outwardStepOf(new Project(cwd, root), build) ? build : undefined };
}

/** The step that brings the first tests is judged by them, against a suite that had none. */
export function withFirstSuite(context: StepContext): StepContext {
  const { loop, worker, open, start } = context;
  const { frozen } = open;
  const isAwaited = !frozen.settings.tests && loop.ledger.read().awaitedCommands?.includes('tests');
  const run = isAwaited && commandsIn(worker, frozen).tests;
  if (!run) return context;
  const settings = { ...frozen.settings, tests: { run, allowEdits: false } };
  const before = { ...start.before, report: { runners: [], tests: [], complete: true } };
  return { ...context, open: { ...open, frozen: { ...frozen, settings } }, start: { ...start, before } };
}

/** Changes LOOP.md and freezes that. It waits while the file has an edit that the person has not adopted. */
function writeSettings(loop: Loop, what: (AwaitedCommand | 'services')[], message: string, write: () => void): void {
  loop.ledger.transact(() => {
    noteSettingsEdits(loop, { strict: false });
    if (loop.ledger.read().unadoptedEdit) return;
    write();
    freezeSettings(loop);
    applyMoves(loop, [record({ type: 'taken-up', what }), record({ type: 'noticed', message })]);
  });
}

/** The worker's files must be those of the tip. */
export function takeUpCommands(loop: Loop, worker: Worker): void {
  const { awaitedCommands = [], frozen } = loop.ledger.read();
  const found = awaitedCommands.length > 0 ? commandsIn(worker, frozen) : {};
  const kinds = awaitedCommands.filter((kind) => found[kind] && !(kind === 'tests' && frozen.settings.tests));
  if (kinds.length === 0) return;
  const tests = kinds.includes('tests') ? found.tests : undefined;
  const checks = kinds.flatMap((kind) => (kind === 'tests' ? [] : (found[kind] ?? [])));
  const commands = listSome(
    kinds.map((kind) => codeSpan(found[kind] ?? '')),
    4,
  );
  writeSettings(loop, kinds, phrase('take-up.commands', { commands }), () => {
    const verify = [...new Set([...frozen.settings.verify, ...checks])];
    setSettings(loop.anchor, { ...(tests && { tests }), ...(checks.length > 0 && { verify }) });
    if (tests) addCriteria(loop.anchor, [{ command: tests, label: 'the tests pass' }]);
  });
}

/** Tries the services of an accepted proposal, once on each tip, until they come up. */
export async function takeUpServices(loop: Loop, worker: Worker, commit: string): Promise<void> {
  const { awaitedServices: services, frozen } = loop.ledger.read();
  if (services.length === 0 || worker.cache.servicesTriedOn === commit || unconfirmedHosts(loop).length > 0) return;
  worker.cache.servicesTriedOn = commit;
  const settings = { ...frozen.settings, services };
  const results = freshResults(worker, { ...frozen, settings }, await versionAt(worker, commit));
  const { wasNotReady, result } = await results.runAnew(NOTHING, SERVICES_LIMIT_MS);
  worker.cache.servicesProblem = wasNotReady && result.output;
  if (wasNotReady) return;
  const message = phrase('take-up.services', { services: servicesWords(settings) });
  writeSettings(loop, ['services'], message, () => setSettings(loop.anchor, { services }));
}
