import { expect, test } from 'vitest';
import { BROKEN_SUM, FIX_SUM, makeLoop } from '../support/loop.ts';

test("discover looks at the loop's branch where the checkout lacks its work", async () => {
  const verify = 'pwd >> "$HOME/ran"';
  const loop = await makeLoop({ ...BROKEN_SUM, 'notes.js': '\n' }, ['--dod', 'node --test', '--verify', verify]);
  expect((await loop.run(`${FIX_SUM}; echo '// TODO: round the sum' > notes.js`)).code).toBe(0);
  expect((await loop.json('discover')).findings).toMatchObject([{ title: expect.stringContaining('round the sum') }]);
  expect((await loop.cards())[0].status).toBe('review');
  expect(loop.read('../home/ran').split('\n')).not.toContain(loop.dir);
});
