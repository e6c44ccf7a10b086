import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { statIfPresent } from '../../system/files.ts';
import { findProgram } from '../../system/installation.ts';
import { decodeText } from '../../system/text.ts';
import { foldersDownTo } from './rule-files.ts';

export interface DetectedCommands {
  tests?: string;
  lint?: string;
  typecheck?: string;
  build?: string;
  /** Makes a fresh checkout ready for the others. */
  setup?: string;
}

export interface PackageFile {
  folder: string;
  name: string;
  scripts: Record<string, string>;
  dependencies: string[];
  packageManager: string;
  /** It is the top of a monorepo. */
  hasWorkspaces: boolean;
  /** The files that `main` and `bin` name. */
  entries: string[];
}

const NOT_THE_PROJECTS = /^(\.|(node_modules|vendor|target|venv|__pycache__)$)/;
const MOST_BYTES = 4 << 20;
const MOST_ENTRIES = 20_000;

/** A project's file as text. One that cannot be read tells nothing, and is no reason to stop. */
export function textOf(path: string): string {
  try {
    const stats = statSync(path);
    // A stray byte in a comment must not hide the commands that a Makefile has.
    return stats.isFile() && stats.size <= MOST_BYTES ? decodeText(readFileSync(path)).replace(/\r\n?/g, '\n') : '';
  } catch {
    return '';
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The files under a folder, shallow ones first, without hidden folders and installed libraries. */
export function* walk(top: string): Generator<string> {
  const folders = [''];
  for (const folder of folders) {
    for (const entry of entriesOf(join(top, folder))) {
      if (!entry.isDirectory()) yield join(folder, entry.name);
      else if (!NOT_THE_PROJECTS.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
}

export function readPackageFile(folder: string): PackageFile | undefined {
  if (!statIfPresent(join(folder, 'package.json'))) return undefined;
  const json = parse(textOf(join(folder, 'package.json'))) ?? {};
  const scripts = Object.entries(json.scripts ?? {}).filter(([, script]) => typeof script === 'string');
  return {
    folder,
    name: String(json.name ?? ''),
    scripts: Object.fromEntries(scripts) as Record<string, string>,
    dependencies: Object.keys({ ...json.dependencies, ...json.devDependencies }),
    entries: [json.main, ...(typeof json.bin === 'string' ? [json.bin] : Object.values(json.bin ?? {}))].map(String),
    packageManager: String(json.packageManager ?? ''),
    hasWorkspaces: Boolean(json.workspaces ?? statIfPresent(join(folder, 'pnpm-workspace.yaml'))),
  };
}

/** What can be told of the project around a folder without running anything. */
export class Project {
  readonly cwd: string;
  readonly root: string;
  private readonly path: string;

  constructor(cwd: string, root: string, path: string = process.env.PATH ?? '') {
    this.cwd = cwd;
    this.root = root;
    this.path = path;
  }

  /** From the root down to here. */
  folders(): string[] {
    return foldersDownTo(this.root, this.cwd).map((folder) => join(this.root, folder));
  }

  /** The nearest folder, from here up to the root, that holds one of the files. */
  folderWith(...names: string[]): string | undefined {
    return this.folders().findLast((folder) => names.some((name) => statIfPresent(join(folder, name))));
  }

  /** The nearest file of this name, or nothing. */
  read(name: string): string {
    const folder = this.folderWith(name);
    return folder ? textOf(join(folder, name)) : '';
  }

  installed(program: string): boolean {
    return findProgram(program, this.cwd, this.path) !== undefined;
  }

  /** The folder of the `python` on PATH, where that is a venv's. */
  activeVenvPrograms(): string | undefined {
    const python = findProgram('python', this.cwd, this.path);
    return python && statIfPresent(join(python, '../../pyvenv.cfg')) ? dirname(python) : undefined;
  }

  hasFile(pattern: RegExp): boolean {
    let seen = 0;
    for (const path of walk(this.cwd)) {
      if (pattern.test(path)) return true;
      if (++seen > MOST_ENTRIES) break;
    }
    return false;
  }

  packageFile(): PackageFile | undefined {
    const folder = this.folderWith('package.json');
    return folder ? readPackageFile(folder) : undefined;
  }

  /** The makefile of this very folder, since make does not look further up. */
  makefile(): string {
    return ['GNUmakefile', 'makefile', 'Makefile'].map((name) => textOf(join(this.cwd, name))).find(Boolean) ?? '';
  }
}
