import { appendFileSync, copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { TurnRequest, TurnResult } from '../../agents/agent.ts';
import type { CheckOrder, CheckPlace, Version } from '../../checks/run-checks.ts';
import type { TestRun } from '../../checks/test-report.ts';
import type { AgentChoice } from '../../config/settings.ts';
import type { Executor, TurnPlace, VersionChecker } from '../../loop/executor.ts';
import type { Loop } from '../../loop/loop.ts';
import { despiteOutages } from '../../loop/wait-out.ts';
import type { Remote } from '../../state/entries.ts';
import { Interrupted } from '../../system/errors.ts';
import { readIfPresent, statIfPresent } from '../../system/files.ts';
import { changesBetween, git } from '../../system/git.ts';
import { newMark } from '../../system/process-tree.ts';
import type { Repository } from '../../system/repository.ts';
import { Checker } from '../../workspace/copy/checker.ts';
import { writingTo } from '../../workspace/copy/clone.ts';
import type { ProjectCopy } from '../../workspace/copy/project-copy.ts';
import { turnPaths } from '../../workspace/copy/relocate.ts';
import { coveredBy } from '../../workspace/file-stamps.ts';
import { RegistryOutage } from '../../workspace/packages/failures.ts';
import type { Sandbox } from '../../workspace/sandbox/rules.ts';
import type { Dispatcher } from './dispatcher.ts';
import { Exchange, snapshot, unwrap, wrap } from './job-commits.ts';
import { type Answer, type Job, PLACES, PROTOCOL, staysHere, type Task, withPaths } from './jobs.ts';

/** The rest of the loop's environment is about this machine. */
const SENT_VARIABLES = /^GOAL_LOOP_(PROJECT|CYCLE|CARD|WORKER|PORTS?)$/;
const MOST_FILE_BYTES = 4 << 20;

interface Sending {
  root: string;
  env: NodeJS.ProcessEnv;
  sandbox: Sandbox | undefined;
  signal: AbortSignal | undefined;
  onAction: ((words: string) => void) | undefined;
}

const inJson = (path: string): string => JSON.stringify(path).slice(1, -1);

function notRun({ command }: CheckOrder): TestRun {
  return {
    result: { command, passed: false, exitCode: 143, ending: 'aborted', stdout: '', output: '', durationMs: 0 },
  };
}

/** The files as they are, but for copies of the person's own. A step's .gitignore can override the rule that hides those. */
async function treeWithout(root: string, localPaths: string[], env: NodeJS.ProcessEnv): Promise<string> {
  const tree = await snapshot(root, env);
  const isLocal = coveredBy(localPaths);
  const exposed = (await changesBetween(root, 'HEAD', tree)).filter(
    ({ path, kind }) => kind === 'added' && isLocal(path),
  );
  if (exposed.length === 0) return tree;
  const input = exposed.map(({ path }) => `${path}\0`).join('');
  await git(root, ['update-index', '--force-remove', '-z', '--stdin'], { env, input });
  return git(root, ['write-tree'], { env });
}

/** Sends a working tree to a worker on another machine, and brings back what the work there did to its files. */
export class RemoteExecutor implements Executor {
  readonly isLocal = false;
  /** The refs of finished jobs. The next push deletes them. */
  private spent: string[] = [];

  constructor(
    private readonly loop: Loop,
    private readonly remote: Remote,
    private readonly dispatcher: Dispatcher,
  ) {}

  async runAgent(agent: AgentChoice, place: TurnPlace, request: TurnRequest): Promise<TurnResult> {
    const { root, services, localPaths = [] } = place;
    const { dir, setup, checkTimeoutMs } = this.loop.ledger.read().frozen.settings;
    const { brief, cwd, timeoutMs, budgetUsd, env, sandbox, signal, onAction, logFile } = request;
    const task: Task = {
      kind: 'turn',
      agent,
      request: { brief, cwd, timeoutMs, budgetUsd },
      files: this.filesNamedIn(brief),
      services,
      preparation: { dir, setup, timeoutMs: checkTimeoutMs },
    };
    const sending = { root, env, sandbox, signal, onAction };
    const answer = await despiteOutages(this.loop, signal, () => this.sendFiles(task, sending, localPaths)).catch(
      (error) => {
        if (!(error instanceof Interrupted)) throw error;
      },
    );
    const turn = answer?.turn;
    if (!turn)
      return { reply: '', usage: {}, denied: [], failure: { kind: 'aborted', message: 'The agent was told to end.' } };
    mkdirSync(dirname(logFile), { recursive: true });
    appendFileSync(logFile, turn.log);
    // The next turn may be on a machine that does not have the conversation.
    return { ...turn.result, conversation: undefined };
  }

  checker(copy: ProjectCopy, place: Omit<CheckPlace, 'root'>): VersionChecker {
    const { env, signal, onCheck, slowness } = place;
    const here = new Checker(copy, place);
    let renewal: string | undefined;
    const check: VersionChecker['check'] = async (request) => {
      const { frozen } = this.loop.ledger.read();
      const [own, sent] = [true, false].map((stays) =>
        request.commands.filter(({ command }) => staysHere(command, frozen) === stays),
      ) as [CheckOrder[], CheckOrder[]];
      if (sent[0]) onCheck?.(sent[0].command);
      const task: Task = { kind: 'checks', request: { ...request, commands: sent }, slowness, renewal };
      // A command that names the checkout gets the slot's folder.
      const sending = { root: this.loop.root, env, signal, sandbox: place.sandbox?.(), onAction: onCheck };
      const { answer } = (sent[0] && (await this.send(task, request.version, sending))) || {};
      const named = answer?.runs?.map((run, index) => ({
        ...run,
        result: { ...run.result, command: sent[index]?.command ?? '' },
      }));
      // This machine may lack what the application needs, and a look at the board needs none of it.
      const isAboutBoard = own.every(({ command }) => /^goal-loop board [\w -]+$/.test(command));
      const bare = isAboutBoard && { setup: undefined, builds: [], services: [] };
      const local = own.length > 0 ? await here.check({ ...request, ...bare, commands: own }) : [];
      return request.commands.map(
        (order) => local[own.indexOf(order)] ?? named?.[sent.indexOf(order)] ?? notRun(order),
      );
    };
    const renew = (): Promise<void> => {
      renewal = newMark();
      return here.renew();
    };
    return { check, renew };
  }

  /** Such as a failure's whole output, or the plan. */
  private filesNamedIn(brief: string): Record<string, string> {
    const { anchor } = this.loop;
    const names = brief
      .split(`${anchor}/`)
      .slice(1)
      .flatMap((rest) => rest.match(/^(logs|plans|memory)\/[\w-][\w.-]*\w/)?.[0] ?? []);
    const small = names.filter((name) => (statIfPresent(join(anchor, name))?.size ?? Number.NaN) <= MOST_FILE_BYTES);
    return Object.fromEntries(small.map((name) => [name, readIfPresent(join(anchor, name)) ?? '']));
  }

  private jobOf(task: Task, { root, env, sandbox }: Sending): string {
    const { sandbox: opened = {} } = this.loop.ledger.read().frozen.settings;
    const job: Job = {
      ...{ task, name: basename(this.loop.root), sandbox: sandbox && opened },
      env: Object.fromEntries(Object.entries(env).filter(([name]) => SENT_VARIABLES.test(name))),
    };
    return turnPaths(JSON.stringify(job), [
      [inJson(this.loop.anchor), PLACES.anchor],
      [inJson(root), PLACES.root],
      [inJson(this.loop.root), PLACES.root],
    ]);
  }

  /** A shallow clone cannot push its history, so its commit travels as one with none. */
  private async travelling(commit: string): Promise<string> {
    const { root, commonDir } = this.loop.repository as Repository;
    return statIfPresent(join(commonDir, 'shallow'))
      ? wrap(root, `${commit}^{tree}`, undefined, 'The last commit')
      : commit;
  }

  /** Sends a working tree's files, and gives it those that come back. Its own index stays as it is. */
  private async sendFiles(task: Task, sending: Sending, localPaths: string[]): Promise<Answer | undefined> {
    const { root } = sending;
    const index = join(root, '.git', `index-${newMark()}`);
    const env = { GIT_INDEX_FILE: index, ...writingTo(this.loop.repository as Repository, root) };
    copyFileSync(join(root, '.git/index'), index);
    try {
      const version = {
        tree: await treeWithout(root, localPaths, env),
        commit: await git(root, ['rev-parse', 'HEAD']),
      };
      const { answer, tree = version.tree } = (await this.send(task, version, sending)) ?? {};
      if (tree !== version.tree) await git(root, ['read-tree', '--reset', '-u', tree], { env });
      return answer;
    } finally {
      rmSync(index, { force: true });
    }
  }

  private async send(
    task: Task,
    version: Version,
    sending: Sending,
  ): Promise<{ answer: Answer; tree: string } | undefined> {
    const { signal, sandbox, onAction = (): void => {} } = sending;
    if (signal?.aborted) return undefined;
    const { root, anchor } = this.loop;
    const exchange = new Exchange(root, this.remote.exchange);
    const ref = `${this.remote.prefix}${task.kind}-${newMark()}/job`;
    try {
      const commit = await wrap(root, version.tree, await this.travelling(version.commit), this.jobOf(task, sending));
      await exchange.push([[ref, commit], ...this.spent.splice(0).map((old): [string, string] => [old, ''])], signal);
      const ticket = { protocol: PROTOCOL, exchange: exchange.url, ref, commit };
      const receipt = await this.dispatcher.run(ticket, task.kind === 'checks', signal, onAction);
      if (!receipt) return undefined;
      await exchange.fetch(receipt.ref);
      const { tree, message } = await unwrap(root, receipt.commit);
      this.spent.push(ref, receipt.ref);
      const answer: Answer = JSON.parse(
        withPaths(message, [
          [PLACES.root, sending.root],
          [PLACES.anchor, anchor],
        ]),
      );
      for (const blocked of answer.blocked) sandbox?.onBlocked?.(blocked);
      if (answer.outage) throw new RegistryOutage(answer.outage);
      return { answer, tree };
    } catch (error) {
      if (signal?.aborted) return undefined;
      throw error;
    }
  }

  /** Deletes the refs that no later push has. */
  async tidy(): Promise<void> {
    const refs = this.spent.splice(0).map((old): [string, string] => [old, '']);
    if (refs.length > 0) await new Exchange(this.loop.root, this.remote.exchange).push(refs);
  }
}
