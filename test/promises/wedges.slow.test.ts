import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, statSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fault, nightLoop, waitsAt } from '../overnight/support/night.ts';
import { steps } from '../support/loop.ts';
import { PROJECT_ROOT, until } from '../support/repo.ts';
import { commitOnMain, sh } from './support/scenes.ts';

const LEDGER = '.goal-loop/x/ledger.jsonl';
const COPY = '.git/goal-loop/x/anchor/ledger.jsonl';

test.each([[[LEDGER]], [[COPY]], [[LEDGER, COPY]]])('zeros at the end of %j fix themselves', async (files) => {
  const loop = await nightLoop();
  await loop.begin('touch a', '--max-cycles', '1').result;
  for (const file of files.map(loop.path)) {
    const { size } = statSync(file);
    truncateSync(file, size - 700);
    truncateSync(file, size + 5000);
  }
  expect((await loop.run('touch done')).code).toBe(0);
  expect(loop.ledger()).not.toContain('\0');
  expect(loop.read(COPY)).toBe(loop.ledger());
});

test.each([
  '{"v":2,"type":"ver',
  '{"v":2,"at":"2026-01-01T00:00:00Z","type":"unheard-of"}',
  '{"v":2,"at":"2026-01-01T00:00:00Z","type":"checked"}',
])('the line %s is reported, and the loop goes on', async (line) => {
  const loop = await nightLoop();
  appendFileSync(loop.path(LEDGER), `${line}\n`);
  expect((await loop.run('touch done')).code).toBe(0);
  for (const command of ['status', 'doctor', 'log'])
    expect((await loop.cli(command)).output).toMatch(/[Ll]ine.* ledger\.jsonl/);
});

describe('a runner in another place', () => {
  /** To a command with another host name, this runner's pid means nothing. */
  const elsewhere = { env: { NODE_OPTIONS: `--import=${new URL('support/other-host.mjs', import.meta.url)}` } };

  test('is not taken for dead', async () => {
    const loop = await nightLoop();
    const runner = loop.begin(`${waitsAt('turn')}; touch a`, '--max-cycles', '1');
    await loop.reached('turn');
    expect((await loop.start(['suggest', 'A hint'], elsewhere).result).code).toBe(0);
    loop.release('turn');
    expect([(await runner.result).code, await loop.outcomes()]).toEqual([4, ['kept']]);
  });

  test('that has been silent loses its lease, and then stops', async () => {
    const loop = await nightLoop();
    const runner = loop.begin(`${waitsAt('turn')}; touch a`, '--max-cycles', '1');
    await loop.reached('turn');
    await until(() => loop.has('.git/goal-loop/x/heartbeat'));
    runner.child.kill('SIGSTOP');
    utimesSync(loop.path('.git/goal-loop/x/heartbeat'), 0, 0);
    await loop.start(['stop'], { env: { ...elsewhere.env, MINUTES_AHEAD: '1' } }).result;
    const ledger = loop.ledger();
    runner.child.kill('SIGCONT');
    expect(await runner.result).toMatchObject({
      code: 5,
      stderr: expect.stringContaining('took this runner for dead'),
    });
    expect([loop.calls(), loop.ledger()]).toEqual([1, ledger]);
  });
});

describe('killed at any write, and given again', () => {
  /** Kills the command at its first write, then in a copy at its second, and so on until it gets through. */
  async function atEachWrite(loop, entry, command, verify) {
    const pristine = join(loop.outside, 'pristine');
    cpSync(loop.dir, pristine, { recursive: true });
    for (let n = 1, signal: string | null = 'SIGKILL'; signal; n++) {
      sh(loop, `find . -mindepth 1 -delete; cp -a ${pristine}/. .; git status`);
      ({ signal } = await loop.start(command, { env: fault('kill', entry, n) }).result);
      expect(signal || n > 1).toBeTruthy();
      if (signal) await loop.cli(...command);
      expect(loop.git('status', '--porcelain'), `write ${n}`).toBe('');
      await verify(`write ${n}`);
    }
  }

  test('reject --revert makes one commit, and sends the card back', async () => {
    const loop = await nightLoop();
    await loop.run('touch done');
    await atEachWrite(loop, 'amending', ['review', 'reject', '1', '--note', 'No', '--revert'], async (when) => {
      expect([loop.commits(), loop.landed('done'), (await loop.cards())[0].status], when).toEqual([
        2,
        undefined,
        'todo',
      ]);
    });
  });

  test('adopt makes one commit, and hands the card off', async () => {
    const loop = await nightLoop({ flags: ['--target', 'other'] });
    await loop.run('touch done', '--max-cycles', '1');
    await atEachWrite(loop, 'amending', ['review', 'adopt', '1'], async (when) => {
      expect([loop.commits(), await loop.json('review')], when).toMatchObject([
        1,
        [{ commits: [loop.git('rev-parse', 'goal-loop/x')] }],
      ]);
    });
  });

  test('finish leaves one archive, which holds the anchor and the backups', async () => {
    const loop = await nightLoop({ files: { '.gitignore': '.env\n' }, inCheckout: true });
    loop.write({ '.env': 'KEY' });
    await loop.run('touch done', '--max-cycles', '1');
    await atEachWrite(loop, 'finishing', ['finish'], (when) => {
      const found = sh(
        loop,
        'ls .goal-loop/.archive/*/REPORT.md .git/goal-loop/.archive/x/*/workers/checkout/backup/latest/.env.saved; ls .goal-loop',
      );
      expect(
        [
          found.split('\n').length,
          sh(loop, 'ls .git/goal-loop/.archive/x | wc -l'),
          loop.git('branch', '--show-current'),
        ],
        when,
      ).toEqual([2, '1', 'main']);
    });
  });

  test.each([[['review', 'reject', '1', '--revert']], [['sync']]])(
    '%j is completed by any command after a kill in its commit hook',
    async (command) => {
      const loop = await nightLoop();
      await loop.run('touch done');
      commitOnMain(loop, { b: '' });
      loop.write({ '.git/hooks/pre-commit': `#!/bin/sh\n[ -e "$OUT/at-hook" ] || { ${waitsAt('hook')}; }\n` });
      const killed = loop.start(command);
      await loop.reached('hook');
      killed.child.kill('SIGKILL');
      await killed.result;
      expect((await loop.cli('suggest', 'A hint')).code).toBe(0);
      expect([loop.commits(), loop.git('status', '--porcelain'), await loop.processesLeft()]).toEqual([2, '', []]);
    },
  );
});

test('read-only folders in a step that is undone do not end the run, for a user who is not root', async () => {
  const loop = await nightLoop({ flags: ['--target', 'done'], files: { 'src/a': 'a\n' } });
  const script =
    'mkdir -p new/deep; touch new/deep/x new/secret; echo b > src/a; chmod 000 new/secret; chmod 555 new/deep new src';
  const args = ['run', ...loop.agent(steps(script, 'touch done'))];
  // Root without these two rights is held to modes like anyone else.
  const asUser = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
  const [file, ...rest] = [...asUser, process.execPath, join(PROJECT_ROOT, 'dist/goal-loop.js'), ...args];
  const { status, stdout, stderr } = spawnSync(file, rest, { cwd: loop.dir, env: loop.env, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
  expect([await loop.outcomes(), loop.has('new'), loop.read('src/a')]).toEqual([['rejected', 'kept'], false, 'a\n']);
});

test.each(['GOAL.md', 'LOOP.md', 'board/config.yml', 'board/tasks/009-big.md', 'suggestions/big.md'])(
  'a %s of 3 GB is refused unread',
  async (name) => {
    const loop = await nightLoop();
    const path = `.goal-loop/x/${name}`;
    if (!loop.has(path)) loop.write({ [path]: 'Big' });
    truncateSync(loop.path(path), 3 * 2 ** 30);
    const { code, output } = await loop.run('touch done');
    expect([code, output]).toEqual([name.includes('big') ? 0 : 2, expect.stringContaining('over the limit')]);
  },
);
