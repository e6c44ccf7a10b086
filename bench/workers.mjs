import { makeCardLoop } from '../test/overnight/support/card-loop.mjs';

const CARDS = 24;

async function secondsWith(workers, pause) {
  const loop = makeCardLoop(CARDS, 'sleep 2; echo ok > done/$GOAL_LOOP_CARD', pause);
  try {
    const start = performance.now();
    const { code, output } = await loop.start(workers).result;
    const seconds = (performance.now() - start) / 1000;
    const commits = Number(loop.git('rev-list', '--count', 'main..goal-loop/x'));
    if (code !== 0 || commits !== CARDS) throw new Error(`${workers} at work made ${commits} commits:\n${output}`);
    return seconds;
  } finally {
    loop.remove();
  }
}

export default async function workers() {
  const rows = [];
  for (const [check, pause] of [
    ['', ''],
    [' and a 2 s check', 'sleep 2; '],
  ]) {
    const what = `${CARDS} cards with a 2 s agent${check}: 4 workers against one`;
    rows.push({
      what,
      measured: await secondsWith(4, pause),
      floor: await secondsWith(1, pause),
      unit: 's',
      target: 1 / 3.3,
    });
  }
  return rows;
}
