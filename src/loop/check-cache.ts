import { rmSync } from 'node:fs';
import { asChanges } from '../checks/affected/run.ts';
import type { Finding } from '../checks/findings/finding.ts';
import type { Knowledge } from '../checks/results.ts';
import type { TestRun } from '../checks/test-report.ts';
import type { FrozenSettings } from '../config/settings.ts';
import type { Baseline } from '../gate/submission.ts';
import { inStore } from '../state/store.ts';
import { readCache, writeAtomic } from '../system/files.ts';
import type { Change } from '../workspace/workspace.ts';

interface Markers {
  commit: string;
  frozen: FrozenSettings;
  findings: Finding[];
  /** The files that have changed since they were read. */
  changed: string[];
}

interface Checks {
  tree: string;
  /** Stands for the settings that a result depends on. */
  settings: string;
  runs: Map<string, TestRun>;
  /** Something outside the tree may have changed since. */
  isStale?: boolean;
  /** Stands for the person's uncommitted files, as they were when the results were set aside. */
  ownFiles?: string | undefined;
  /** Steps in a row that failed a check on this tree, to the last repair. */
  refusals?: number;
}

const settingsOf = ({ settings: { dir, tests, checkTimeoutMs, services }, discovery }: FrozenSettings): string =>
  JSON.stringify([dir, tests?.run, tests?.affected, checkTimeoutMs, discovery.junit, services]);

const fileIn = (store: string): string => inStore(store, 'checkResults');

/** The results that stand where something outside the tree may have changed: those of green checks, and green tests. */
export function withRedAskedAgain(
  runs: Map<string, TestRun>,
  { settings, criteria }: FrozenSettings,
): Knowledge & { known: Map<string, TestRun> } {
  const checks = [settings.tests?.run, ...settings.verify, ...criteria.map(({ command }) => command)];
  const earlier = runs.get(settings.tests?.run ?? '');
  const red = earlier?.report?.tests.flatMap(({ file, status }) => (status === 'failed' ? (file ?? []) : [])) ?? [];
  return {
    known: new Map([...runs].filter(([command, { result }]) => result.passed && checks.includes(command))),
    basis: earlier && { earlier, changes: asChanges(red), isRepeat: true },
  };
}

/** Check results by tree and command, for the branch's tip and the steps on it, and the tip's markers. A runner's workers share it. */
export class CheckCache {
  private checks: Checks | undefined;
  private markers: Markers | undefined;
  /** By cycle, and by a name for the files: the results of steps that have no verdict yet. */
  private readonly steps = new Map<number, Map<string, Map<string, TestRun>>>();
  /** How the checks last stood at the tip, and at the last tip on which the whole suite ran. */
  lastSound: { commit: string; before: Baseline } | undefined;
  lastWhole: CheckCache['lastSound'];
  hasToldFirstLook = false;
  /** The last commit on which the proposed services were tried, and why they did not come up. */
  servicesTriedOn: string | undefined;
  servicesProblem: string | undefined;
  /** The review of the last steps, while one worker is having it made. */
  stepReview: Promise<void> | undefined;

  /** With a store, it starts from what an earlier process has set aside there. */
  constructor(private readonly store?: string) {
    const saved = store && readCache<Omit<Checks, 'runs'> & { runs: [string, TestRun][] }>(fileIn(store));
    if (saved) this.checks = { ...saved, runs: new Map(saved.runs) };
  }

  static forgetSaved(store: string): void {
    rmSync(fileIn(store), { force: true });
  }

  /** What is known of this tree. What the caller adds, later callers share. */
  knowledgeOf(tree: string, frozen: FrozenSettings): Knowledge {
    const checks = this.latest(frozen)?.tree === tree ? this.checks : undefined;
    if (checks && !checks.isStale) return { known: checks.runs };
    const knowledge = withRedAskedAgain(checks?.runs ?? new Map(), frozen);
    this.keepRuns(tree, frozen, knowledge.known);
    return knowledge;
  }

  /** A worker checks its step while it waits to land, and the verdict on the same files uses those runs. */
  runsOfStep(cycle: number, name: string): Map<string, TestRun> {
    const own = this.steps.get(cycle) ?? new Map<string, Map<string, TestRun>>();
    const runs = own.get(name) ?? new Map<string, TestRun>();
    this.steps.set(cycle, own.set(name, runs));
    return runs;
  }

  forgetStep(cycle: number): void {
    this.steps.delete(cycle);
  }

  /** The tree that was checked last, with its results. */
  latest(frozen: FrozenSettings): Pick<Checks, 'tree' | 'runs'> | undefined {
    return this.checks?.settings === settingsOf(frozen) ? this.checks : undefined;
  }

  markersAt(commit: string, frozen: FrozenSettings): Markers | undefined {
    return this.markers?.commit === commit && this.markers.frozen === frozen ? this.markers : undefined;
  }

  keepMarkers(commit: string, frozen: FrozenSettings, findings: Finding[]): void {
    this.markers = { commit, frozen, findings, changed: [] };
  }

  /** The gate's runs on a kept step serve the DoD, discovery and the next brief. */
  keepRuns(tree: string, frozen: FrozenSettings, runs: Map<string, TestRun>): void {
    this.checks = { tree, settings: settingsOf(frozen), runs };
  }

  noteCommit(base: string, commit: string, changes: Change[]): void {
    const paths = changes.map(({ path }) => path);
    if (this.markers?.commit === base)
      this.markers = { ...this.markers, commit, changed: [...this.markers.changed, ...paths] };
  }

  /** A command that lists tickets says something else after any turn, whatever the tree. Outside git no tree stands for the files. */
  noteTurn({ discovery }: FrozenSettings, inGit: boolean): void {
    if (!inGit) this.checks = undefined;
    for (const command of discovery.commands) this.checks?.runs.delete(command);
  }

  /** In the checkout: where step after step fails a green check, that may have turned red by itself. */
  noteFailedRepairs(): void {
    if (this.checks?.refusals) this.checks = undefined;
    else if (this.checks) this.checks.refusals = 1;
  }

  /** The loop has waited, or a step has changed what the checks say and no tree. */
  noteChangeOutsideTree(): void {
    if (this.checks) this.checks.isStale = true;
    this.markers = undefined;
  }

  /** The checks see the person's uncommitted files too. `resting` says that they may change before the next call. */
  noteOwnFiles(stamp: string, { resting }: { resting: boolean }): void {
    if (this.checks && !resting && (this.checks.ownFiles ?? stamp) !== stamp) this.checks = undefined;
    if (this.checks) this.checks.ownFiles = resting ? stamp : undefined;
  }

  /** For the next process: a chat's next call, or the run that accepts a proposal. */
  save(): void {
    if (!this.store) return;
    // The person may mend what kept a service down, and change no file.
    const runs = [...(this.checks?.runs ?? [])].filter(([, { wasNotReady }]) => !wasNotReady);
    if (this.checks) writeAtomic(fileIn(this.store), JSON.stringify({ ...this.checks, runs }), 0o600);
    else CheckCache.forgetSaved(this.store);
  }
}
