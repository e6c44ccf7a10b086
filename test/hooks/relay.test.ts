import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeAtomic } from '../../src/system/files.ts';
import { isAlive } from '../../src/system/process-id.ts';
import { until } from '../support/repo.ts';
import { makeChats } from './chat.ts';

test("Codex's relay runs the chat's commands on this repository's loop, no others, and ends with the turn", async () => {
  const loop = await makeChats();
  Object.assign(loop.env, { TMPDIR: loop.outside });
  const a = loop.chat('a', 'codex');
  await a.denial('Bash', { command: 'goal-loop next' });
  const { mailbox, process: relay } = JSON.parse(loop.read('.git/goal-loop/.relay.json'));
  let asked = 0;
  const ask = async (...argv) => {
    const file = join(mailbox, `${++asked}.request`);
    await until(() => {
      // A caller shows that it is still there by touching its request.
      writeAtomic(file, JSON.stringify({ argv, cwd: loop.dir }));
      return existsSync(`${file}.answer`);
    });
    return JSON.parse(readFileSync(`${file}.answer`, 'utf8'));
  };
  loop.write({ '../other/LOOP.md': '## Definition of Done\n\n- `touch ../canary`\n' });

  expect(await ask('next', '--anchor-dir', '../other')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('From a sandbox'),
  });
  expect(await ask('revise')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('From a sandbox') });
  expect(await ask('next')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('cycle 1') });
  expect((await a.stop()).decision).toBe('block');
  await until(() => !isAlive(relay));
  expect([existsSync(mailbox), loop.has('../canary')]).toEqual([false, false]);
});
