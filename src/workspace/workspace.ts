export interface Change {
  path: string;
  kind: 'added' | 'modified' | 'deleted';
}

export interface Write extends Change {
  /** Written again with the content that it had. */
  same?: boolean;
}

/** How the files differ from a commit. Each has a stamp that changes when it is written. */
export interface TreeStatus {
  head: string;
  /** Undefined on a detached HEAD, and in a private workspace, whose branches are its own affair. */
  branch: string | undefined;
  files: Map<string, { kind: Change['kind']; stamp: string }>;
  /** Files, and folders ending in a slash: what git ignores, and all else that can be no part of a step. */
  ignored: string[];
  /** The submodules that have uncommitted changes. */
  dirtySubmodules?: string[];
  /** The files whose name on the disk differs from git's in case. */
  miscased?: string[];
  /** A git command of the person's that has stopped half way, such as `merge`. */
  underWay?: string | undefined;
  /** The person has merged, pulled or rebased since the step began. */
  merged?: boolean;
}

/** What a step starts from. Plain JSON, since another process may finish the cycle. */
export interface TreeAtStart {
  base: string;
  /** Undefined on a detached HEAD. */
  branch?: string | undefined;
  /** The person's uncommitted files. */
  own: Record<string, 'untracked' | 'edited'>;
  ignored: string[];
  /** The ignored files that have a backup. */
  backedUp: string[];
  /** The text of git's info/exclude. */
  excludes: string;
  /** When the step began. Format 1 did not record it. */
  at?: number;
  miscased?: string[] | undefined;
  /**
   * For the step of `sync`: the commit that it merges, the files that this adds, and the tree that git made of it.
   * `ours` and `conflicts` stay as they were when the step is moved to a new base. Earlier releases did not record them.
   */
  merge?: { commit: string; added: string[]; tree: string; ours?: string; conflicts?: string[] } | undefined;
}

export interface Step {
  /** The base plus the changes; the base itself where there are none. */
  tree: string;
  changes: Change[];
  /** The person's files that were changed or removed. They are never among the changes. */
  touchedOwn: string[];
  /** What was written during the step and is no part of it. */
  leftOut?: string[] | undefined;
  /** Submodules that the step sets to a commit that their remote lacks. */
  unpushed?: string[];
  status: TreeStatus;
}

export type LandingResult =
  | { kind: 'landed'; commit: string | undefined }
  /** A hook changed the files or the commit. Nothing has landed. */
  | { kind: 'changed' }
  | { kind: 'refused'; output: string };

/** One working tree, and all that a cycle does to it. Paths are relative to its root. */
export interface Workspace {
  readonly root: string;
  readonly inGit: boolean;
  /** Between steps: puts back tracked files that the checks wrote. Returns the status after that. */
  tidy(checkArtifacts: string[]): Promise<TreeStatus>;
  /** Backs up the person's files. */
  startStep(status: TreeStatus, checkArtifacts: string[]): TreeAtStart;
  /** Mends what a turn must not have changed. Returns how the files differ from the base. */
  afterTurn(start: TreeAtStart, checkArtifacts: string[]): Promise<TreeStatus>;
  /** Reads the step from the files, whatever was done with commits, the index or ignore rules. */
  snapshot(start: TreeAtStart, status: TreeStatus, checkArtifacts: string[]): Promise<Step>;
  /** What has been written since the step was read. */
  writtenSince(step: Step): Promise<Write[]>;
  treeOf(commit: string): Promise<string>;
  /** A file as it was in a commit. */
  fileAt(commit: string, path: string): Promise<Buffer | undefined>;
  /** Returns the ref, or undefined where there was nothing to save. */
  save(start: TreeAtStart, step: Step, name: string): Promise<string | undefined>;
  undo(start: TreeAtStart, step: Step, name: string): Promise<void>;
  /** Tries the messages in order until the hooks take one. */
  land(start: TreeAtStart, step: Step, messages: string[], name: string): Promise<LandingResult>;
}

/** The step as the files have it now. Files of the person's that went by accident are put back first. */
export async function collectStep(workspace: Workspace, start: TreeAtStart, checkArtifacts: string[]): Promise<Step> {
  return workspace.snapshot(start, await workspace.afterTurn(start, checkArtifacts), checkArtifacts);
}
