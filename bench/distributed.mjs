import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCluster } from '../test/distributed/cluster.mjs';
import { makeCardLoop } from '../test/overnight/support/card-loop.mjs';

const CARDS = 48;
const AGENT = ['--agent-cmd', 'sleep 2; echo ok > done/$GOAL_LOOP_CARD'];

/** From a verdict to the opening of that worker's next cycle, the runner lands one step and no other. */
function medianLandingMs({ dir }) {
  const entries = readFileSync(join(dir, '.goal-loop/x/ledger.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);
  const times = entries.flatMap((entry, index) => {
    const next = entry.type === 'verdict' && entries.slice(index).find(({ type }) => type === 'opened');
    return next ? Date.parse(next.at) - Date.parse(entry.at) : [];
  });
  return times.sort((a, b) => a - b)[times.length >> 1];
}

async function measure(slots) {
  const [cluster, loop] = [await startCluster(), makeCardLoop(CARDS, '', 'sleep 2; ')];
  try {
    await cluster.worker('a', slots);
    const start = performance.now();
    const { code, output } = await loop.start(slots, {}, [...AGENT, ...cluster.flags]).result;
    const seconds = (performance.now() - start) / 1000;
    const commits = Number(loop.git('rev-list', '--count', 'main..goal-loop/x'));
    if (code !== 0 || commits !== CARDS) throw new Error(`${slots} slots made ${commits} commits:\n${output}`);
    console.error(
      `${slots} at work: ${seconds.toFixed(1)} s, and ${medianLandingMs(loop)} ms from a verdict to the next brief`,
    );
    return seconds;
  } finally {
    await cluster.remove();
    loop.remove();
  }
}

export default async function distributed() {
  const what = `${CARDS} cards on Temporal, with a 2 s agent and a 2 s check: 8 slots against one`;
  return [{ what, measured: await measure(8), floor: await measure(1), unit: 's', target: 1 / 6 }];
}
