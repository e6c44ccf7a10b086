import { resolve } from 'node:path';
import type { Executor } from '../../loop/executor.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Remote } from '../../state/entries.ts';
import { realPath } from '../../state/locate.ts';
import { Refusal } from '../../system/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { tryGit } from '../../system/git.ts';
import { newMark } from '../../system/process-tree.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { Dispatcher } from './dispatcher.ts';
import { RemoteExecutor } from './executor.ts';
import { Exchange } from './job-commits.ts';
import { sweep } from './recall.ts';
import { connect } from './sdk.ts';

export interface RemoteSession {
  remote: Remote;
  executor: Executor;
  /** Once the run holds the lease, and again when its last job has ended. */
  tidy(): Promise<void>;
  close(): Promise<void>;
}

/** The same for the SSH and the HTTPS address of one repository. */
function identityOf(url: string, base: string): string {
  const local = resolve(base, url.replace(/^file:\/\//, ''));
  const place = statIfPresent(local)
    ? realPath(local)
    : url.replace(/^(\w+:\/\/)?([^@/]*@)?([^:/]+)(:\d+\/|[:/]\/?)/, '$3/').toLowerCase();
  return place.replace(/\/?(\.git)?\/?$/, '');
}

async function verifyIsExchange({ root, repository }: Loop, url: string): Promise<void> {
  if (!repository) throw new Refusal('--temporal needs a git repository. Run git init, and make a first commit.');
  if (maskSecrets(url) !== url)
    throw new Refusal(
      "--exchange has a password or a token in it, which would enter Temporal's history. Give it to git on each machine, with a credential helper or an SSH key.",
    );
  const rows = (await tryGit(root, ['remote', '-v'])).stdout
    .split('\n')
    .map((row) => row.match(/^(\S+)\t(.+) \(\w+\)$/) ?? []);
  const own = [...rows, [null, 'this repository', root]].find(
    ([, name, each = '']) => url === name || (each && identityOf(each, root) === identityOf(url, root)),
  );
  if (own)
    throw new Refusal(
      `--exchange is ${own[1]}, and goal-loop never pushes there. Make an empty repository for it: git init --bare`,
    );
}

/** Refuses, before anything has changed, where Temporal or the exchange cannot be reached. */
export async function openSession(loop: Loop, mark: string, temporal: string, given: string): Promise<RemoteSession> {
  const exchange = statIfPresent(given) ? resolve(given) : given;
  await verifyIsExchange(loop, exchange);
  const earlier = loop.ledger.history().flatMap((entry) => (entry.type === 'started' && entry.remote?.prefix) || []);
  const remote = { temporal, exchange, prefix: earlier[0] ?? `refs/goal-loop/${loop.project}-${newMark().slice(-8)}/` };
  const sdk = await connect(temporal);
  const close = (): Promise<void> => sdk.connection.close();
  await new Exchange(loop.root, exchange).list(remote.prefix).catch(async (error) => {
    await close();
    throw error;
  });
  const executor = new RemoteExecutor(loop, remote, new Dispatcher(loop, mark, temporal, sdk));
  const tidy = async (): Promise<void> => {
    // What cannot be deleted now is met again by the sweep, which says so.
    await executor.tidy().catch(() => {});
    await sweep(loop, remote);
  };
  return { remote, executor, tidy, close };
}
