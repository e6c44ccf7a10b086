import type { Pin } from '../anchor/settings.ts';
import type { TestRun } from '../checks/test-report.ts';
import type { Finding } from '../discovery/finding.ts';
import type { WorkspaceRef } from '../ledger/entries.ts';
import type { Change } from '../workspace/workspace.ts';

interface Markers {
  commit: string;
  pin: Pin;
  findings: Finding[];
  /** The files that have changed since they were read. */
  changed: string[];
}

/** What one process knows of the branch's tip: check results by tree and command, and markers. Its workers share it. */
export class CheckCache {
  private checks: { tree: string; pin: Pin; runs: Map<string, TestRun> } | undefined;
  private markers: Markers | undefined;
  private readonly waiting = new Set<number>();

  /** The runs on this tree so far. What the caller adds, later callers share. */
  runsOn(tree: string, pin: Pin): Map<string, TestRun> {
    if (this.checks?.tree !== tree || this.checks.pin !== pin) this.checks = { tree, pin, runs: new Map() };
    return this.checks.runs;
  }

  markersAt(commit: string, pin: Pin): Markers | undefined {
    return this.markers?.commit === commit && this.markers.pin === pin ? this.markers : undefined;
  }

  keepMarkers(commit: string, pin: Pin, findings: Finding[]): void {
    this.markers = { commit, pin, findings, changed: [] };
  }

  /** The gate's runs on a kept step serve the DoD, discovery and the next brief. */
  keepRuns(tree: string, pin: Pin, runs: Map<string, TestRun>): void {
    this.checks = { tree, pin, runs };
  }

  noteCommit(base: string, commit: string, changes: Change[]): void {
    const paths = changes.map(({ path }) => path);
    if (this.markers?.commit === base)
      this.markers = { ...this.markers, commit, changed: [...this.markers.changed, ...paths] };
  }

  /** An agent may have changed what no tree shows. That spares the tip of several workers, where no agent works. */
  noteTurn({ kind }: WorkspaceRef): void {
    if (kind !== 'worker') this.checks = undefined;
  }

  /** A step has changed what the checks say, and no tree. */
  noteGainOutsideTree(): void {
    this.checks = undefined;
  }

  noteWait(worker: number): void {
    this.waiting.add(worker);
  }

  /** Anything may change during a wait, so nothing is used again after one. */
  noteBeginning(worker: number): void {
    if (this.waiting.delete(worker)) this.checks = this.markers = undefined;
  }
}
