import { expect, test } from 'vitest';
import { steps } from '../support/loop.ts';
import { answers, withClaude } from './support/fake-claude.ts';
import { nightLoop } from './support/night.ts';

test('cost and tokens are recorded for each cycle, and --max-cost counts for one run', async () => {
  const loop = await nightLoop();
  const command = [...withClaude(loop, `touch $CALL\n${answers('Done.', { total_cost_usd: 0.5 })}`), '--max-cost', '1'];
  expect((await loop.cli(...command)).code).toBe(4);
  expect(await loop.cycles()).toMatchObject(Array(2).fill({ cost_usd: 0.5, input_tokens: 200, output_tokens: 40 }));
  expect(loop.out('args-2')).toContain('--max-budget-usd 0.5000');
  await loop.cli(...command);
  expect(await loop.status()).toMatchObject({ reason: 'max_cost', cycles: 4, cost_usd: 2, input_tokens: 800 });
});

test('--max-cost with an agent that reports no cost says so at the start', async () => {
  const loop = await nightLoop();
  const { stdout } = await loop.run('touch done', '--max-cost', '5');
  expect(stdout.split('cycle 1')[0]).toContain(
    'reports no cost, so a limit in dollars cannot stop it. In the place of --max-cost',
  );
});

test('--max-runtime ends a turn that is under way, and saves its step', async () => {
  const loop = await nightLoop();
  expect((await loop.run('touch half; sleep 600', '--max-runtime', '3s')).code).toBe(4);
  expect(await loop.cycles()).toMatchObject([{ outcome: 'interrupted', saved: 'refs/goal-loop/x/1' }]);
  expect([(await loop.status()).reason, await loop.processesLeft()]).toEqual(['max_runtime', []]);
});

test('--max-runtime ends a wait', async () => {
  const loop = await nightLoop();
  expect((await loop.run('touch part', '--interval', '1h', '--max-runtime', '2s')).code).toBe(4);
  expect((await loop.status()).reason).toBe('max_runtime');
});

test('--breaker counts cycles in a row with nothing kept', async () => {
  const loop = await nightLoop();
  expect((await loop.run(steps(':', 'touch part'), '--breaker', '2')).code).toBe(4);
  expect(await loop.outcomes()).toEqual(['unchanged', 'kept', 'unchanged', 'unchanged']);
  expect((await loop.status()).reason).toBe('breaker');
});

test('a bound that is reached with a step pending saves it and undoes it', async () => {
  const loop = await nightLoop({ flags: ['--verify', 'test ! -f bad'] });
  const { code, output } = await loop.run('touch bad', '--max-cycles', '1');
  expect([code, loop.landed('bad'), await loop.outcomes()]).toEqual([4, undefined, ['repair']]);
  expect(output).toContain('refs/goal-loop/x/1');
});
