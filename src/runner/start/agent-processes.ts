import { writeFileSync } from 'node:fs';
import { inWorkerStore } from '../../state/store.ts';
import { readCache } from '../../system/files.ts';
import type { ProcessId } from '../../system/process-id.ts';
import { endProcessTree, followTree, lookAtTree, type ProcessTree } from '../../system/process-tree.ts';

const QUICK_TURN_MS = 2000;

const noteFile = (workerStore: string): string => inWorkerStore(workerStore, 'agent');

/** What was last seen of a worker's agent and of all that it started. */
export function notedProcesses(workerStore: string): Pick<ProcessTree, 'root' | 'seen'> {
  const note = readCache<ProcessId & { seen?: ProcessId[] }>(noteFile(workerStore));
  return note ? { root: { pid: note.pid, start: note.start }, seen: note.seen } : {};
}

/** Follows what one turn starts, and keeps a note by which the next command finds it after a crash. */
export class AgentProcesses {
  private readonly tree: ProcessTree;
  private readonly started = Date.now();
  private stopFollowing: (() => void) | undefined;

  /** `hadJobs`: the turn before left some running. */
  constructor(
    private readonly store: string,
    mark: string,
    private readonly hadJobs: boolean,
  ) {
    this.tree = { mark, seen: hadJobs ? notedProcesses(store).seen : undefined };
  }

  follow(root: ProcessId): void {
    this.tree.root = root;
    this.note();
    this.stopFollowing = followTree(this.tree, () => this.note());
  }

  /** For a job that the agent waits for. */
  leave(): void {
    this.stopFollowing?.();
    this.tree.seen = lookAtTree(this.tree);
    this.note();
  }

  async end(): Promise<void> {
    this.stopFollowing?.();
    const isQuick = !this.hadJobs && Date.now() - this.started < QUICK_TURN_MS;
    await endProcessTree({ ...this.tree, firstPid: isQuick ? this.tree.root?.pid : undefined });
  }

  private note(): void {
    try {
      writeFileSync(noteFile(this.store), JSON.stringify({ ...this.tree.root, seen: this.tree.seen }));
    } catch {
      // On a full disk its mark still finds the agent, and the verdict's write reports the fault.
    }
  }
}
