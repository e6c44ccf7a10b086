import { randomUUID } from 'node:crypto';
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { errorsIn } from '../../src/checks/findings/diagnostics.ts';
import { CheckResults } from '../../src/checks/results.ts';
import { checksIn } from '../../src/checks/run-checks.ts';
import { shortHash } from '../../src/system/hash.ts';

/** A project's files by their paths, with the modes that git would give them. A link's content is its target. */
export type Tree = Map<string, { content: Buffer; mode: number }>;

export const LINK = 0o120000;
const [FILE, PROGRAM] = [0o100644, 0o100755];
const NO_PART_OF_IT = ['.goal-loop', 'node_modules'];

export function readTree(root: string, folder = ''): Tree {
  const names = readdirSync(join(root, folder)).filter((name) => !NO_PART_OF_IT.includes(name));
  return new Map(
    names.sort().flatMap((name) => {
      const path = join(folder, name);
      const [file, stats] = [join(root, path), lstatSync(join(root, path))];
      if (stats.isDirectory()) return [...readTree(root, path)];
      if (stats.isSymbolicLink()) return [[path, { content: readlinkSync(file, 'buffer'), mode: LINK }]];
      return [[path, { content: readFileSync(file), mode: stats.mode & 0o100 ? PROGRAM : FILE }]];
    }),
  );
}

/** Leaves nothing in the folder but these files, and a link to the installed packages. */
export function writeTree(root: string, tree: Tree, modules?: string) {
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  mkdirSync(root, { recursive: true });
  for (const [path, { content, mode }] of tree) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (mode === LINK) symlinkSync(content, join(root, path));
    else writeFileSync(join(root, path), content, { mode: mode & 0o777 });
  }
  if (modules) symlinkSync(modules, join(root, 'node_modules'));
}

export function changesBetween(old: Tree, now: Tree) {
  return [...new Set([...old.keys(), ...now.keys()])].sort().flatMap((path) => {
    const [was, is] = [old.get(path), now.get(path)];
    if (was && is && was.mode === is.mode && was.content.equals(is.content)) return [];
    return { path, kind: !was ? 'added' : !is ? 'deleted' : 'modified' };
  });
}

function withOverlay(tree: Tree, overlay = []): Tree {
  const overlaid = new Map(tree);
  for (const { path, content, mode } of overlay) {
    if (content === undefined) overlaid.delete(path);
    else overlaid.set(path, { content: Buffer.from(content, 'base64'), mode: mode ?? tree.get(path)?.mode ?? FILE });
  }
  return overlaid;
}

const hashOf = (tree: Tree) =>
  shortHash(
    ...[...tree.keys()]
      .sort()
      .map((path) => `${path} ${tree.get(path).mode} ${tree.get(path).content.toString('base64')}`),
  );

/** The same for every trial of a process, since the results that they share name it. */
const FOLDER = join(realpathSync(tmpdir()), `goal-loop-test-${randomUUID()}`, 'repo');
/** Most trials start from one of a few projects, and a replay often leads back to it. */
const results = new Map();

/** Runs real checks on any tree, in a folder of their own. A command runs once for the same files, whichever trial asks. */
export function makeBench(frozen, ownEnv, modules?: string) {
  onTestFinished(() => rmSync(dirname(FOLDER), { recursive: true, force: true, maxRetries: 5 }));
  const nothing = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  const runChecks = checksIn({ root: FOLDER, env: { ...nothing, ...ownEnv } });

  async function runOnce(tree: Tree, request, order) {
    const key = JSON.stringify([hashOf(tree), modules, request.dir, request.junit, order]);
    if (!results.has(key)) {
      writeTree(FOLDER, tree, modules);
      const [run] = await runChecks({ ...request, overlay: undefined, commands: [order] });
      results.set(key, run);
    }
    return structuredClone(results.get(key));
  }

  return {
    resultsOn: (tree: Tree) =>
      new CheckResults(frozen, async (request) => {
        const runs = [];
        for (const order of request.commands)
          runs.push(await runOnce(withOverlay(tree, request.overlay), request, order));
        return runs;
      }),
    /** An error counts only in a file that is there. */
    errorsOn: (tree: Tree) => (result) => {
      writeTree(FOLDER, tree, modules);
      return errorsIn(result, { root: FOLDER, cwd: join(FOLDER, frozen.settings.dir) });
    },
  };
}
