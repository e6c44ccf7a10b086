import { howToGetBack, savesPrefix, saveTree } from '../../git/saves/saves.ts';
import type { Loop } from '../../loop/loop.ts';
import { notice } from '../../loop/loop.ts';
import { isCopyOfAnother } from '../../loop/whereabouts.ts';
import type { Remote } from '../../state/entries.ts';
import { InfraError, messageOf, Refusal } from '../../system/errors.ts';
import { parseJson } from '../../system/text.ts';
import { Exchange, unwrap } from './job-commits.ts';
import type { Answer } from './jobs.ts';

/* What a crash, or a worker that was given up on, leaves with Temporal and in the exchange. */

const CALL_MS = 3000;

const isJob = (ref: string): boolean => ref.endsWith('/job');

/** The loop works without the other machines, so their failure is told and holds nothing up. */
async function orNotice(loop: Loop, what: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof InfraError || error instanceof Refusal)) throw error;
    notice(loop, `${what}: ${messageOf(error)}`);
  }
}

/** Ends the jobs that a dead runner left at the workers. Each then sends its files to the exchange. */
export async function recallJobs(loop: Loop): Promise<void> {
  const { remote } = loop.ledger.read().place ?? {};
  if (!remote) return;
  await orNotice(loop, "The dead runner's agents on other machines could not be stopped", async () => {
    const jobs = (await new Exchange(loop.root, remote.exchange).list(remote.prefix)).filter(([ref]) => isJob(ref));
    const { client, connection } = await (await import('./sdk.ts')).connect(remote.temporal);
    // One that has ended, or never began, refuses.
    const end = (ref: string): Promise<unknown> =>
      connection.withDeadline(Date.now() + CALL_MS, () => client.workflow.getHandle(ref).terminate('Its runner died.'));
    await Promise.allSettled(jobs.map(([ref]) => end(ref)));
    await connection.close();
  });
}

/** Saves each turn's work that came back and was not used, and deletes all of the loop's refs. No job may be open. */
export function sweep(loop: Loop, { exchange: url, prefix }: Remote): Promise<void> {
  return orNotice(loop, 'The exchange could not be cleaned up', async () => {
    const exchange = new Exchange(loop.root, url);
    const refs = await exchange.list(prefix);
    for (const [ref, commit] of refs.filter(([name]) => name.startsWith(`${prefix}turn-`) && !isJob(name))) {
      await exchange.fetch(ref);
      const { tree, parent, message } = await unwrap(loop.root, commit);
      if (parseJson<Answer>(message)?.treeBefore === tree) continue;
      const saved = await saveTree(loop.root, `${savesPrefix(loop.project)}late`, tree, [parent]);
      const words = `A worker that was given up on sent its work, which was saved and not used. To get it back: ${howToGetBack(saved)}`;
      notice(loop, words);
    }
    if (refs.length > 0) await exchange.push(refs.map(([ref]) => [ref, '']));
  });
}

export async function emptyExchanges(loop: Loop): Promise<void> {
  if (isCopyOfAnother(loop)) return;
  const used = loop.ledger.history().flatMap((entry) => (entry.type === 'started' && entry.remote) || []);
  for (const remote of new Map(used.map((each) => [`${each.exchange} ${each.prefix}`, each])).values())
    await sweep(loop, remote);
}
