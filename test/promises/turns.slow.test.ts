import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { nightLoop, waitsAt } from '../overnight/support/night.ts';
import { makeLoop, says, steps } from '../support/loop.ts';
import { until, writeFiles } from '../support/repo.ts';

describe('an agent that fails at once', () => {
  const FAILS = 'echo "unknown model large-9" >&2; exit 1';

  test('on every call ends the run as infra, and blocks no card', async () => {
    const loop = await nightLoop({ cards: 6 });
    const { code, output } = await loop.run(FAILS);
    expect([code, output, loop.calls()]).toEqual([5, expect.stringContaining('unknown model large-9'), 4]);
    expect(await loop.status()).toMatchObject({ blocked: [], cycles: 0 });
  });

  test('on one card only has that card blocked', async () => {
    const loop = await nightLoop({ cards: 3 });
    expect((await loop.run(`case $GOAL_LOOP_CARD in 1) touch a;; 2) ${FAILS};; *) touch done;; esac`)).code).toBe(0);
    expect((await loop.status()).blocked).toMatchObject([{ id: 2 }]);
  });
});

test.each([
  ['.idea/workspace.xml', 'date +%N >> .idea/workspace.xml'],
  ['.idea/old.xml', 'mv .idea/old.xml .idea/new.xml'],
  ['Session.vim', '(while date +%N > Session.vim; do sleep 0.1; done) > /dev/null 2>&1 & sleep 0.3'],
])('%s, which an editor keeps rewriting, rejects nothing', async (path, editor) => {
  const loop = await nightLoop({ inCheckout: true });
  loop.write({ [path]: 'mine\n' });
  // An editor is no child of the agent, and outlives its turn.
  const script = `env -u GOAL_LOOP_MARKS setsid sh -c '${editor}'; touch done`;
  expect((await loop.run(script, '--max-cycles', '1')).code).toBe(0);
  expect(loop.git('show', '--format=', '--name-only', 'HEAD')).toBe('done');
});

test.each(['screenshots', 'test/output', '.'])(
  "a check that leaves a new file in %s each time wakes no hold, and the person's file does",
  async (folder) => {
    const check = `mkdir -p ${folder}; echo x > ${folder}/$(date +%s%N).png; echo . >> "$OUT/runs"; exit 1\n`;
    const loop = await nightLoop({
      inCheckout: true,
      dod: 'sh e2e.sh',
      files: { 'e2e.sh': check },
      settings: 'patience: 1',
    });
    loop.begin('true');
    await loop.recorded('waiting');
    const runs = loop.out('runs').length;
    await until(() => loop.out('runs').length >= runs + 6);
    expect(loop.calls()).toBe(1);
    loop.write({ 'idea.txt': 'mine' });
    await until(() => loop.calls() === 2);
  },
);

test('a card that the board has already is no new angle', async () => {
  const loop = await nightLoop({ dod: 'goal-loop board drained', cards: 1 });
  loop.begin(steps(says({ status: 'blocked' }), says({ cards: ['part 1.'], promote: [1] })));
  await loop.recorded('waiting');
  expect([loop.calls(), (await loop.cards()).length]).toEqual([2, 1]);
});

describe('bounds', () => {
  async function crashed(loop, script, ...flags) {
    const runner = script ? loop.begin(script, ...flags) : loop.start(['run', ...flags]);
    await loop.reached('turn');
    return async () => {
      runner.child.kill('SIGKILL');
      await runner.result;
    };
  }

  test.each([
    ['carry on across a crash', ['suggest', 'A hint'], 3],
    ['start anew once the person has said stop', ['stop'], 5],
  ])('%s', async (_name, command, calls) => {
    const loop = await nightLoop();
    const script = `echo $CALL > a; [ $CALL != 2 ] || { ${waitsAt('turn')}; }`;
    await (await crashed(loop, script, '--max-cycles', '3'))();
    await loop.cli(...command);
    expect([(await loop.run(script, '--max-cycles', '3')).code, loop.calls()]).toEqual([4, calls]);
  });

  /** A Claude Code whose turns use two million tokens. Those before `hangsFrom` finish, and cost 50 cents for a quarter of that. */
  async function cutOff(cause, hangsFrom, ...more) {
    const loop = await nightLoop();
    const usage = { input_tokens: 1e6, cache_read_input_tokens: 1e6 };
    const message = { type: 'assistant', message: { id: 'm', content: [], usage } };
    const result = { type: 'result', subtype: 'success', usage: { input_tokens: 5e5 }, total_cost_usd: 0.5 };
    writeFiles(loop.bin, {
      claude: `#!/bin/sh\ncat > /dev/null
if [ $GOAL_LOOP_CYCLE -lt ${hangsFrom} ]; then echo '${JSON.stringify(result)}'; exit; fi
echo '${JSON.stringify(message)}'; ${waitsAt('turn')}\n`,
    });
    const flags = ['--agent', 'claude', ...more];
    if (cause === 'a crash') {
      const kill = await crashed(loop, undefined, ...flags);
      const noted = '.git/goal-loop/x/workers/1/spend.json';
      await until(() => loop.has(noted) && loop.read(noted).includes('2000000'));
      await kill();
    }
    const { output } = await loop.cli('run', ...flags, '--cycle-timeout', '2s');
    return { loop, output };
  }

  test.each(['its timeout', 'a crash'])(
    'a turn that %s cut off is priced at the rate of earlier ones',
    async (cause) => {
      const { loop, output } = await cutOff(cause, 2, '--max-cost', '2');
      expect(await loop.status()).toMatchObject({ reason: 'max_cost', cycles: 2, cost_usd: 2.5 });
      expect(output).toContain('is estimated');
    },
  );

  test.each(['its timeout', 'a crash'])(
    'a first turn that %s cut off has an unknown cost, and uses up --max-cost',
    async (cause) => {
      const { loop, output } = await cutOff(cause, 1, '--max-cost', '3');
      expect(await loop.status()).toMatchObject({
        reason: 'max_cost',
        cycles: 1,
        cost_usd: 0,
        turns_of_unknown_cost: 1,
      });
      expect(output).toMatch(/Spent \$0.00, and up to \$3.00 more/);
    },
  );

  test('with no --max-cost, a run goes on after a turn of unknown cost, and status names it', async () => {
    const { loop } = await cutOff('its timeout', 1, '--max-cycles', '2');
    expect((await loop.cli('status')).stdout).toContain('2 turns of unknown cost');
  });
});

test("a password in a proposed criterion or a card's command is run as written, and never shown", async () => {
  const check = (file) => `DB=postgres://app:app123@localhost/test sh t.sh ${file}`;
  const loop = await makeLoop(
    { 't.sh': 'test "$(echo "$DB" | cut -d: -f3)" = app123@localhost/test && test -f $1\n' },
    [],
  );
  const cards = says({ status: 'blocked', cards: [{ title: 'Part', verify: check('part') }] });
  const { code, output } = await loop.run(
    steps(says({ criteria: [check('done')] }), cards, 'touch part done'),
    '--yes',
    '--max-cycles',
    '3',
  );
  expect(code, output).toBe(0);
  expect(await loop.json('review')).toContainEqual(expect.objectContaining({ title: 'Part', proven: true }));
  expect(output + loop.read('.goal-loop/x/ledger.jsonl')).not.toContain('app123');
});

test.runIf(process.platform === 'linux')("the runner's process is named goal-loop", async () => {
  const loop = await nightLoop();
  const { child } = loop.begin(waitsAt('turn'));
  await loop.reached('turn');
  expect(readFileSync(`/proc/${child.pid}/comm`, 'utf8')).toBe('goal-loop\n');
});
