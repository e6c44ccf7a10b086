import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { Refusal } from '../system/errors.ts';
import { ifPresent, listIfPresent, readCache, readIfPresent, statIfPresent, writeAtomic } from '../system/files.ts';
import { findRepository } from '../system/repository.ts';
import { shellWord } from '../system/text.ts';
import { readEntries } from './lines.ts';
import { HOME_FOLDER, isInside, LEDGER_FILE, type LoopPaths, type LoopPlace, pathsOf } from './paths.ts';
import { inStore, storesFolder } from './store.ts';

export interface LoopChoice {
  project?: string | undefined;
  anchorDir?: string | undefined;
  cwd?: string | undefined;
}

/** Relative where both move together, so that a repository can be renamed or copied. */
export function portablePath(from: string, to: string, root: string): string {
  return isInside(root, from) && isInside(root, to) ? relative(from, to) || '.' : to;
}

export function realPath(path: string): string {
  return (
    ifPresent(() => realpathSync(path)) ??
    (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)))
  );
}

/** What a store's place.json has. */
interface PlaceRecord {
  anchor: string;
  root: string;
  /** Where the store was then. Only beside a path that does not move with it. */
  store?: string | undefined;
}

const placeFile = (store: string): string => inStore(store, 'place');

/** Lets the loop be found from the repository, wherever its anchor is and even when that has vanished. */
export function recordPlace({ store, anchor, root, repository }: LoopPaths): void {
  if (!repository) return;
  const paths = { anchor: portablePath(store, anchor, root), root: portablePath(store, root, root) };
  const text = JSON.stringify({ ...paths, store: isAbsolute(paths.anchor) ? store : undefined } satisfies PlaceRecord);
  if (readIfPresent(placeFile(store)) !== text) writeAtomic(placeFile(store), text);
}

/** Whether the anchor's ledger starts as the store's copy of it does. */
function isAnchorOf(store: string, anchor: string): boolean {
  const startOf = (folder: string): string | undefined =>
    readEntries(join(folder, LEDGER_FILE), 0, 8192).entries[0]?.at;
  const start = startOf(inStore(store, 'mirror'));
  return start !== undefined && start === startOf(anchor);
}

/**
 * `here` is the top of the working tree that asks. A copy of a repository must never be led to the original's checkout
 * or anchor: where it has no anchor of its own, it gets one in the usual place, restored from its store.
 */
export function recordedPlace(store: string, here: string): LoopPlace | undefined {
  const record = readCache<PlaceRecord>(placeFile(store));
  if (!record) return undefined;
  const project = basename(store);
  const [oldAnchor, oldRoot] = [resolve(store, record.anchor), resolve(store, record.root)];
  const oldStore = record.store ?? store;
  const isCopy = realPath(oldStore) !== realPath(store) && statIfPresent(placeFile(oldStore)) !== undefined;
  if (!isCopy && statIfPresent(oldRoot) && statIfPresent(oldAnchor))
    return { project, anchor: oldAnchor, root: oldRoot };

  const root = isCopy && isAbsolute(record.root) ? here : oldRoot;
  if (isInside(oldRoot, oldAnchor)) {
    const [way, wasMovedHere] = [relative(oldRoot, oldAnchor), !statIfPresent(oldRoot)];
    const top = wasMovedHere && isAnchorOf(store, join(here, way)) ? here : root;
    return { project, anchor: join(top, way), root: top };
  }
  // The folder that holds both may have been moved or copied.
  const beside = resolve(store, relative(oldStore, oldAnchor));
  if (beside !== oldAnchor && isAnchorOf(store, beside)) return { project, anchor: beside, root };
  return { project, anchor: isCopy ? join(root, HOME_FOLDER, project) : oldAnchor, root };
}

function isAnchor(folder: string): boolean {
  return listIfPresent(folder).some((name) => name.toLowerCase() === 'loop.md' || name === LEDGER_FILE);
}

function placeOfAnchor(anchor: string, cwd: string): LoopPlace {
  const [first] = readEntries(join(anchor, LEDGER_FILE), 0, 8192).entries;
  const home = basename(dirname(anchor)) === HOME_FOLDER ? dirname(dirname(anchor)) : undefined;
  if (first?.type === 'created') return { project: first.project, anchor, root: home ?? resolve(anchor, first.root) };
  return { project: basename(anchor), anchor, root: home ?? findRepository(cwd)?.root ?? cwd };
}

/** Every loop of the repository around a folder or, outside git, of the nearest folder that has any. */
export function findLoops(cwd: string = process.cwd()): LoopPlace[] {
  const repository = findRepository(cwd);
  const stores = repository
    ? listIfPresent(storesFolder(repository)).map((name) => join(storesFolder(repository), name))
    : [];
  const places = stores.flatMap((store) => recordedPlace(store, repository?.root ?? cwd) ?? []);
  for (let folder = repository?.root ?? cwd; ; folder = dirname(folder)) {
    const anchors = listIfPresent(join(folder, HOME_FOLDER)).map((name) => join(folder, HOME_FOLDER, name));
    const unlisted = anchors.filter(
      (anchor) =>
        !places.some((place) => place.anchor === anchor || place.anchor === realPath(anchor)) && isAnchor(anchor),
    );
    places.push(...unlisted.map((anchor) => placeOfAnchor(anchor, cwd)));
    if (repository || places.length > 0 || dirname(folder) === folder) break;
  }
  if (places.length === 0 && isAnchor(cwd)) places.push(placeOfAnchor(cwd, cwd));
  return places.sort((a, b) => a.project.localeCompare(b.project));
}

/** For an anchor that is none of the repository's `loops`, as they are recorded. */
function placeOfNamedAnchor(anchor: string, cwd: string, loops: LoopPlace[]): LoopPlace {
  const place = placeOfAnchor(anchor, cwd);
  const own = loops.find((loop) => isAnchorOf(pathsOf(loop).store, anchor));
  if (!own) return place;
  const wereBothMoved = !statIfPresent(place.root) && !statIfPresent(own.anchor);
  if (own.root === place.root || wereBothMoved) return { ...place, root: own.root };
  throw new Refusal(
    `This repository is a copy, and ${anchor} is the original's loop. To go on with the copy's own, leave out --anchor-dir.`,
  );
}

/** The loops that a command could mean. More than one only where nothing tells them apart. */
export function matchLoops({ project, anchorDir, cwd = process.cwd() }: LoopChoice): LoopPlace[] {
  const loops = findLoops(cwd);
  if (anchorDir !== undefined) {
    const anchor = realPath(resolve(cwd, anchorDir));
    const known = loops.find((loop) => loop.anchor === anchor);
    if (known || isAnchor(anchor)) return [known ?? placeOfNamedAnchor(anchor, cwd, loops)];
    throw new Refusal(`${anchor} has no LOOP.md. Name a loop's folder, or make one with goal-loop scaffold.`);
  }
  const own = process.env.GOAL_LOOP_ANCHOR;
  if (loops.length === 0 && own && isAnchor(own)) loops.push(placeOfAnchor(own, cwd));
  if (loops.length === 0) {
    throw new Refusal('There is no loop here. Make one: goal-loop scaffold --project NAME --goal "..."');
  }
  if (project === undefined) {
    const here = loops.find((loop) => loop.anchor === own || isInside(loop.anchor, cwd));
    return here ? [here] : loops;
  }
  const named = loops.filter((loop) => loop.project === project);
  if (named.length > 0) return named;
  throw new Refusal(`There is no loop named ${JSON.stringify(project)} here. Choose from: ${namesOf(loops)}.`);
}

export function locateLoop(choice: LoopChoice): LoopPlace {
  const loops = matchLoops(choice);
  if (loops[0] && loops.length === 1) return loops[0];
  throw new Refusal(`There are ${loops.length} loops here. Choose one with --project: ${namesOf(loops)}.`);
}

function namesOf(loops: LoopPlace[]): string {
  return loops.map(({ project }) => project).join(', ');
}

/** What a command needs after its name to find this loop. Nothing, where it is the only one. */
export function selectorOf({ project, anchor, root }: LoopPlace): string {
  const loops = findLoops(root);
  if (!loops.some((loop) => loop.anchor === anchor)) return ` --anchor-dir ${shellWord(anchor)}`;
  return loops.length > 1 ? ` --project ${shellWord(project)}` : '';
}
