import { join } from 'node:path';
import { listIfPresent } from '../system/files.ts';
import type { Repository } from '../system/repository.ts';

/*
 * The store is goal-loop's private folder for one loop. It lies in git's own folder, where `git clean` does not reach.
 * Every name in it is here, and nowhere else.
 */

const LOOP_FILES = {
  /** Where the loop's folder and the checkout are. */
  place: 'place.json',
  /** A copy of the loop's folder, from which what that loses is restored. */
  mirror: 'anchor',
  /** The ledger folded up to some line, so that a command need not read it all. */
  state: 'state.json',
  /** The ledger's entries that have a secret in a command, as they were written. */
  clearEntries: 'clear',
  /** By commit: the lines that it changed. */
  footprints: 'footprints',
  /** Where the loop's workspaces are, in case the repository moves. */
  workspaces: 'workspaces.json',
  /** Has a folder of `WORKER_FILES` for each worker. */
  workers: 'workers',
  /** Has the `goal-loop` that agents and checks find on their PATH. */
  bin: 'bin',
  /** The request that a chat's detached process is serving, and its answer. */
  chat: 'chat',

  // What has been learned about the project's commands and agents.
  checkResults: 'checks.json',
  timings: 'timings',
  listeningFaults: 'listening',
  suiteSeesWorkspace: 'suite-sees-workspace',
  prices: 'prices',

  // What a run leaves for `status` and the page.
  heartbeat: 'heartbeat',
  criteriaOutputs: 'outputs.json',
  checkedCommit: 'checked',
  noticesGiven: 'said.json',
  warnings: 'warnings.json',
  runnersError: 'error.json',
  proposal: 'proposal.json',
  stall: 'stall.json',
  dashboardUrl: 'url',
  /** What the page's form was told of a start that is still to come. */
  startChoices: 'start.json',
  /** What the checks wrote while the loop was stuck, which must not wake it. */
  excusedChanges: 'hold.json',

  queueLock: 'queue.lock',
  ledgerLock: 'ledger.lock',
  chatLock: 'chat.lock',
  startLock: 'start.lock',
  detachLock: 'detach.lock',
};

const WORKER_FILES = {
  /** The files and check results from which the open step began. */
  stepStart: 'footing.json',
  /** The loop's own git index. */
  index: 'index',
  /** The agent's processes, and what its turn has used so far. */
  agent: 'agent.json',
  spend: 'spend.json',
  /** The git commands that the agent has run. */
  gitTrace: 'agents-git.log',

  // Where the agent works in the checkout.
  backups: 'backup',
  leftOut: 'left-out.json',
  blamed: 'blamed.json',
  ignoredForStep: 'shielded.json',
  leftovers: 'strays.json',
  checkTimes: 'check-times',
  stepBegun: 'begun',
  /** Outside git: each file's size and time. */
  fileList: 'files.json',
  /** Left by a release that swapped files in place, where it crashed. */
  swapJournal: 'swap.json',
};

/** These lie beside the stores, since they are about all loops of a repository. */
const SHARED_FILES = {
  leaseLock: '.lease.lock',
  caller: '.caller.json',
  relay: '.relay.json',
  relayLock: '.relay.lock',
  install: '.install',
  archive: '.archive',
};

export function storesFolder(repository: Repository): string {
  return join(repository.commonDir, 'goal-loop');
}

export function storeOf(repository: Repository | undefined, loop: { project: string; anchor: string }): string {
  return repository ? join(storesFolder(repository), loop.project) : join(loop.anchor, '.state');
}

export function inStore(store: string, file: keyof typeof LOOP_FILES, ...below: string[]): string {
  return join(store, LOOP_FILES[file], ...below);
}

/** What a worker is doing right now. */
export function activityFile(store: string, worker: number): string {
  return join(store, `activity-${worker}.json`);
}

export function activityFiles(store: string): string[] {
  return listIfPresent(store).flatMap((name) => (/^activity-\d+\.json$/.test(name) ? join(store, name) : []));
}

export function inWorkerStore(workerStore: string, file: keyof typeof WORKER_FILES): string {
  return join(workerStore, WORKER_FILES[file]);
}

/** Outside git a loop shares nothing, and its own store serves. */
export function besideStores(
  { repository, store = '' }: { repository: Repository | undefined; store?: string },
  file: keyof typeof SHARED_FILES,
  ...below: string[]
): string {
  return join(repository ? storesFolder(repository) : store, SHARED_FILES[file], ...below);
}
