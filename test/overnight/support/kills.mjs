import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeCardLoop } from './card-loop.mjs';
import { kill, killAllAtHome, processesLeft } from './processes.mjs';

/** Its file is half written for a while, and it leaves a writer behind. Some cards first go wrong in one of two ways. */
const AGENT = `
$(command -v setsid) sh -c 'while echo $RUN >> "$OUT/beats"; do sleep 0.03; done' >/dev/null 2>&1 &
echo $RUN >> "$OUT/beats"
echo BAD > done/$GOAL_LOOP_CARD
sleep 0.03
if mkdir "$OUT/tried-$GOAL_LOOP_CARD" 2>/dev/null; then
  case $((GOAL_LOOP_CARD % 4)) in 1) exit;; 2) echo x > stray;; esac
fi
echo $GOAL_LOOP_CYCLE > done/$GOAL_LOOP_CARD
`;

function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

async function verifyInvariants(loop, cards) {
  const ids = Array.from({ length: cards }, (_, index) => index + 1);
  const status = JSON.parse(loop.cli('status', '--json'));
  assert.equal(status.reason, 'dod');
  const board = JSON.parse(loop.cli('board', 'list', '--json')).sort((a, b) => a.id - b.id);
  assert.deepEqual(
    board.map(({ id, status, claimed_by }) => [id, status, claimed_by]),
    ids.map((id) => [id, 'review', undefined]),
    'a card was lost or doubled',
  );
  const cycles = loop
    .cli('log', '--json')
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'cycle');
  const kept = cycles.filter(({ outcome }) => outcome === 'kept');
  assert.deepEqual(
    loop.git('log', '--reverse', '--format=%H', '--name-status', 'main..goal-loop/x').split(/\n+/),
    kept.flatMap(({ commit, card }) => [commit, `A\tdone/${card}`]),
    'the commits are not exactly the kept steps',
  );
  assert.doesNotMatch(loop.git('log', '-p', '--format=', 'goal-loop/x'), /BAD/, 'a half-written file was committed');
  for (const { id, body } of board) {
    const noted = [...body.matchAll(/Z cycle-(\d+): /g)].map(([, cycle]) => Number(cycle));
    const own = cycles.filter(({ card }) => card === id).map(({ cycle }) => cycle);
    assert.deepEqual(noted, own, `card ${id} does not have one note a cycle`);
  }
  const refs = loop.git('for-each-ref', '--format=%(refname)').split('\n');
  for (const { cycle, outcome, files, saved } of cycles) {
    const undone = files.length > 0 && !['kept', 'repair'].includes(outcome);
    assert.ok(!undone || refs.includes(saved), `cycle ${cycle} was undone and not saved`);
  }
  assert.equal(loop.git('status', '--porcelain'), '');
  assert.equal(loop.git('worktree', 'list').split('\n').length, 1, 'a worktree was left');
  const beats = readFileSync(join(loop.outside, 'beats'), 'utf8').trim().split('\n').map(Number);
  assert.ok(
    beats.every((run, index) => index === 0 || run >= beats[index - 1]),
    'an old agent ran beside a new one',
  );
  assert.deepEqual(await processesLeft(loop.outside), [], 'a process was left');
}

/** The moment is counted in ledger lines, so that it falls as evenly on a slow machine as on a fast one. */
async function killAtRandom(loop, { child }, random) {
  const ledger = () => readFileSync(join(loop.dir, '.goal-loop/x/ledger.jsonl'), 'utf8');
  const lines = () => ledger().split('\n').length;
  const [ahead, delay, way] = [random(14), random(40), random(3)];
  for (const goal = lines() + ahead; lines() < goal && child.exitCode === null; ) await sleep(3);
  await sleep(ahead === 0 ? delay * 8 : delay);
  if (child.exitCode !== null) return;
  kill(way === 0 ? child.pid : -child.pid);
  // Before a first run has begun, a git that is cut down leaves its lock with nothing to say whose it was.
  if (way === 2 && ledger().includes('"type":"started"')) killAllAtHome(loop.outside);
}

/**
 * Takes one board to its end, with up to `most` SIGKILLs on the way: of the runner, of its process group, or of all
 * that it started as well. Returns how many there were, and throws where an invariant is broken.
 */
export async function runWithKills({ seed, cards, workers, most }) {
  const loop = makeCardLoop(cards, AGENT);
  const random = seeded(seed);
  try {
    for (let kills = 0; ; kills++) {
      const runner = loop.start(workers, { RUN: `${kills}` });
      const hung = setTimeout(() => runner.child.kill('SIGTERM'), 90_000);
      if (kills < most) await killAtRandom(loop, runner, random);
      const { code, signal, output } = await runner.result;
      clearTimeout(hung);
      if (signal === 'SIGKILL') continue;
      assert.equal(code, 0, output);
      await verifyInvariants(loop, cards);
      return kills;
    }
  } catch (error) {
    throw new Error(`Seed ${seed}, ${workers} at work: ${error.message}\n${loop.cli('log')}`, { cause: error });
  } finally {
    killAllAtHome(loop.outside);
    loop.remove();
  }
}
