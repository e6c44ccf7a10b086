import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { inWorkerStore } from '../state/store.ts';
import { readCache, writeAtomic } from '../system/files.ts';
import { coveredBy, isRebuilt, stampOf, writtenBetween } from './file-stamps.ts';
import { isLitter, isOwnOutput, loopFiles } from './loop-files.ts';
import type { Change, LandingResult, Step, TreeAtStart, TreeStatus, Workspace } from './workspace.ts';

const MAX_FILES = 50_000;

/** A folder outside git. Steps are seen and judged, but never committed or undone. */
export class PlainWorkspace implements Workspace {
  readonly inGit: boolean = false;
  private readonly isLoopFile: (path: string) => boolean;
  private readonly listFile: string;

  constructor(
    readonly root: string,
    anchor: string,
    store: string,
  ) {
    this.isLoopFile = loopFiles(root, anchor);
    this.listFile = inWorkerStore(store, 'fileList');
  }

  async status(): Promise<TreeStatus> {
    const files: TreeStatus['files'] = new Map();
    const folders = [''];
    for (const folder of folders) {
      if (files.size > MAX_FILES) break;
      for (const item of readdirSync(join(this.root, folder), { withFileTypes: true })) {
        const path = `${folder}${item.name}${item.isDirectory() ? '/' : ''}`;
        if (this.isLoopFile(path) || isRebuilt(path)) continue;
        if (item.isDirectory()) folders.push(path);
        else if (!isLitter(path) && !isOwnOutput(this.root, path))
          files.set(path, { kind: 'added', stamp: stampOf(this.root, path) });
      }
    }
    return { head: '', branch: undefined, files, ignored: [] };
  }

  tidy(): Promise<TreeStatus> {
    return this.status();
  }

  afterTurn(): Promise<TreeStatus> {
    return this.status();
  }

  startStep(status: TreeStatus): TreeAtStart {
    writeAtomic(this.listFile, JSON.stringify([...status.files].map(([path, { stamp }]) => [path, stamp])));
    return { base: '', own: {}, ignored: [], backedUp: [], excludes: '' };
  }

  async snapshot(_start: TreeAtStart, status: TreeStatus, checkArtifacts: string[]): Promise<Step> {
    const before = new Map(readCache<[string, string][]>(this.listFile));
    const isCheckArtifact = coveredBy(checkArtifacts);
    const changes = [...new Set([...before.keys(), ...status.files.keys()])]
      .filter((path) => before.get(path) !== status.files.get(path)?.stamp && !isCheckArtifact(path))
      .map((path): Change => {
        if (!before.has(path)) return { path, kind: 'added' };
        return { path, kind: status.files.has(path) ? 'modified' : 'deleted' };
      });
    return { tree: '', changes, touchedOwn: [], status };
  }

  async writtenSince(step: Step): Promise<Change[]> {
    return writtenBetween(step.status, await this.status());
  }

  async treeOf(): Promise<string> {
    return '';
  }

  async fileAt(): Promise<undefined> {
    return undefined;
  }

  async save(): Promise<undefined> {
    return undefined;
  }

  async undo(): Promise<void> {}

  async land(): Promise<LandingResult> {
    return { kind: 'landed', commit: undefined };
  }
}
