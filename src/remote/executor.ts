import { appendFileSync, copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { TurnRequest, TurnResult } from '../agents/agent.ts';
import type { AgentChoice } from '../anchor/settings.ts';
import { type CheckOrder, type CheckPlace, checksIn, type RunChecks } from '../checks/run-checks.ts';
import type { TestRun } from '../checks/test-report.ts';
import type { Remote } from '../ledger/entries.ts';
import type { Executor } from '../loop/executor.ts';
import type { Loop } from '../loop/loop.ts';
import type { Sandbox } from '../sandbox/rules.ts';
import { readIfPresent, statIfPresent } from '../system/files.ts';
import { git } from '../system/git.ts';
import { newMark } from '../system/process-tree.ts';
import { findRepository, type Repository } from '../system/repository.ts';
import type { Dispatcher } from './dispatcher.ts';
import { type Answer, type Job, PLACES, PROTOCOL, staysHere, type Task, withPaths } from './jobs.ts';
import { Exchange, snapshot, unwrap, wrap } from './parcels.ts';

/** The rest of the loop's environment is about this machine. */
const SENT_VARIABLES = /^GOAL_LOOP_(PROJECT|CYCLE|CARD|WORKER|PORTS?)$/;
const MOST_FILE_BYTES = 4 << 20;

interface Sending {
  root: string;
  env: NodeJS.ProcessEnv;
  sandbox: Sandbox | undefined;
  scratch?: string | undefined;
  signal: AbortSignal | undefined;
  onAction: ((words: string) => void) | undefined;
}

function notRun({ command }: CheckOrder): TestRun {
  return {
    result: { command, passed: false, exitCode: 143, ending: 'aborted', stdout: '', output: '', durationMs: 0 },
  };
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

  async runAgent(agent: AgentChoice, root: string, request: TurnRequest): Promise<TurnResult> {
    const { brief, cwd, timeoutMs, budgetUsd, env, sandbox, signal, onAction, logFile } = request;
    const task: Task = {
      kind: 'turn',
      agent,
      request: { brief, cwd, timeoutMs, budgetUsd },
      files: this.filesNamedIn(brief),
    };
    const { turn } = (await this.send(task, { root, env, sandbox, signal, onAction })) ?? {};
    if (!turn)
      return { reply: '', usage: {}, denied: [], failure: { kind: 'aborted', message: 'The agent was told to end.' } };
    mkdirSync(dirname(logFile), { recursive: true });
    appendFileSync(logFile, turn.log);
    // The next turn may be on a machine that does not have the conversation.
    return { ...turn.result, conversation: undefined };
  }

  checksIn(place: CheckPlace, isScratch = false): RunChecks {
    const { root, env, signal, onCheck, slowness } = place;
    const [here, scratch] = [checksIn(place), isScratch ? newMark() : undefined];
    return async (request) => {
      const { pin } = this.loop.ledger.read();
      const [own, sent] = [true, false].map((stays) =>
        request.commands.filter(({ command }) => staysHere(command, pin) === stays),
      ) as [CheckOrder[], CheckOrder[]];
      if (sent[0]) onCheck?.(sent[0].command);
      const task: Task = { kind: 'checks', request: { ...request, overlay: undefined, commands: sent }, slowness };
      const answer =
        sent[0] &&
        (await this.send(task, { root, env, signal, scratch, sandbox: place.sandbox?.(), onAction: onCheck }));
      const local = await here({ ...request, commands: own });
      return request.commands.map(
        (order) => local[own.indexOf(order)] ?? answer?.runs?.[sent.indexOf(order)] ?? notRun(order),
      );
    };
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

  private jobOf(task: Task, { root, env, sandbox, scratch }: Sending): string {
    const { setup, dir, checkTimeoutMs, sandbox: opened = {} } = this.loop.ledger.read().pin.settings;
    const job: Job = {
      ...{ task, scratch, name: basename(this.loop.root), sandbox: sandbox && opened },
      env: Object.fromEntries(Object.entries(env).filter(([name]) => SENT_VARIABLES.test(name))),
      setup: setup ? { command: setup, dir, timeoutMs: checkTimeoutMs } : undefined,
    };
    return withPaths(JSON.stringify(job), [
      [this.loop.anchor, PLACES.anchor],
      [root, PLACES.root],
    ]);
  }

  /** A shallow clone cannot push its history, so its HEAD travels as a commit with none. */
  private async headOf({ root, commonDir }: Repository): Promise<string> {
    return statIfPresent(join(commonDir, 'shallow')) ? wrap(root, 'HEAD^{tree}', undefined, 'The last commit') : 'HEAD';
  }

  private async send(task: Task, sending: Sending): Promise<Answer | undefined> {
    const { root, signal, sandbox, onAction = (): void => {} } = sending;
    if (signal?.aborted) return undefined;
    const repository = findRepository(root) as Repository;
    const exchange = new Exchange(root, this.remote.exchange);
    const id = newMark();
    const ref = `${this.remote.prefix}${task.kind}-${id}/job`;
    // The tree's own index stays as it is.
    const env = { GIT_INDEX_FILE: join(repository.gitDir, `index-${id}`) };
    copyFileSync(join(repository.gitDir, 'index'), env.GIT_INDEX_FILE);
    try {
      const tree = await snapshot(root, env);
      const commit = await wrap(root, tree, await this.headOf(repository), this.jobOf(task, sending));
      await exchange.push([[ref, commit], ...this.spent.splice(0).map((old): [string, string] => [old, ''])], signal);
      const receipt = await this.dispatcher.run(
        { protocol: PROTOCOL, exchange: exchange.url, ref, commit },
        task.kind === 'checks',
        signal,
        onAction,
      );
      if (!receipt) return undefined;
      await exchange.fetch(receipt.ref);
      const parcel = await unwrap(root, receipt.commit);
      if (parcel.tree !== tree) await git(root, ['read-tree', '--reset', '-u', parcel.tree], { env });
      this.spent.push(ref, receipt.ref);
      const answer: Answer = JSON.parse(
        withPaths(parcel.message, [
          [PLACES.root, root],
          [PLACES.anchor, this.loop.anchor],
        ]),
      );
      for (const message of answer.blocked) sandbox?.onBlocked?.(message);
      return answer;
    } catch (error) {
      if (signal?.aborted) return undefined;
      throw error;
    } finally {
      rmSync(env.GIT_INDEX_FILE, { force: true });
    }
  }

  /** Deletes the refs that no later push has. */
  async tidy(): Promise<void> {
    const refs = this.spent.splice(0).map((old): [string, string] => [old, '']);
    if (refs.length > 0) await new Exchange(this.loop.root, this.remote.exchange).push(refs);
  }
}
