import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { says, steps } from '../support/loop.ts';
import { gitLoop, PAUSE, printedCommand, REJECTED } from '../workspace/support.ts';
import { doubtedRun, finishedRun } from './support.ts';

describe('report', () => {
  test('gives the goal, the checks, the doubts and the changes', async () => {
    const loop = await doubtedRun();
    const { stdout } = await loop.cli('report');
    expect(stdout).toContain('> Get the checks green');
    expect(stdout).toContain('passes, with 1 doubt to judge');
    expect(stdout).toContain('- [x] `test -f done`');
    expect(stdout).toContain('A marker was deleted from app.js');
    expect(stdout).toContain(loop.git('rev-parse', '--short=7', 'goal-loop/x'));
  });

  test('does not say that the checks pass after a revert', async () => {
    const loop = await finishedRun();
    await loop.cli('review', 'reject', '2', '--revert');
    expect((await loop.cli('report')).stdout).toMatch(/has not been checked[\s\S]*- \[ \] `test -f done`/);
  });

  test('keeps hostile text as text', async () => {
    const hostile = '<script>x</script> ![a](b) **bold** | ``@team`` fixes #1 <!-- \u001b[31m \\`<i>` `open';
    const loop = await gitLoop();
    loop.write({ '.goal-loop/x/GOAL.md': `# Goal\n\n${hostile}\n===\n<img src=x>\`\n` });
    await loop.cli('board', 'create', hostile.replace('\u001b', ''), '--status', 'todo');
    await loop.run(steps(`touch '<b>'; ${REJECTED}`, `touch one; ${says({ summary: hostile })}`), '--max-cycles', '2');
    const { stdout } = await loop.cli('report');
    const html = new MarkdownIt({ html: true }).render(stdout);
    expect(html).not.toMatch(/<(script|img|a|b|i|h1)[ >]|<strong>bold|@team|#1/);
    expect(html.match(/&lt;script&gt;/g)?.length).toBeGreaterThanOrEqual(2);
    expect(html).toContain('does not pass yet');
    for (const output of [stdout, (await loop.cli('review')).stdout]) expect(output).not.toContain('\u001b');
  });
});

describe('finish', () => {
  test('returns to the starting branch, prints a merge that works, and keeps the report', async () => {
    const loop = await finishedRun();
    const { stdout } = await loop.cli('finish');
    expect([loop.git('branch', '--show-current'), loop.has('done'), loop.git('status', '--porcelain')]).toEqual([
      'main',
      false,
      '',
    ]);
    expect(loop.sh('cat .goal-loop/.archive/*/REPORT.md')).toContain('Write one');
    loop.sh(printedCommand(stdout, 'take the work'));
    expect(loop.has('done')).toBe(true);
    expect((await loop.cli('status')).stderr).toContain('There is no loop here');
  });

  test('lets a new goal of the same name start clean, and loses no commit of the old one', async () => {
    const loop = await finishedRun();
    const old = loop.git('rev-parse', 'goal-loop/x');
    await loop.cli('finish');
    const { code, stderr } = await loop.run('touch new', '--project', 'x', '--goal', 'New', '--dod', 'test -f new');
    expect([code, loop.landed('one')]).toEqual([0, undefined]);
    expect((await loop.cycles()).map(({ cycle, card }) => [cycle, card])).toEqual([[1, 1]]);
    expect(loop.git('rev-parse', /is now (\S+)\./.exec(stderr)?.[1])).toBe(old);
  });

  test('warns of doubts, and merges into the starting branch from any other', async () => {
    const loop = await doubtedRun();
    loop.git('switch', '-c', 'other', 'main');
    const { stdout } = await loop.cli('finish');
    expect(stdout).toContain('1 doubt was never judged');
    expect(printedCommand(stdout, 'take the work')).toBe('git switch main && git merge goal-loop/x');
  });

  test('has nothing to merge where that is done, or the loop never ran', async () => {
    const loop = await finishedRun('--worktree');
    loop.git('merge', 'goal-loop/x');
    for (const one of [loop, await gitLoop()]) expect((await one.json('finish')).merge).toBe(null);
  });

  test('is refused during a run, and over uncommitted changes', async () => {
    const loop = await gitLoop();
    const running = loop.run(`touch done; ${PAUSE}`, '--no-worktree');
    await loop.meanwhile(async () => expect((await loop.cli('finish')).stderr).toContain('already running'));
    await running;
    loop.write({ 'a.txt': 'mine\n' });
    expect((await loop.cli('finish')).stderr).toContain('uncommitted changes in a.txt');
    expect([(await loop.status()).reason, loop.read('a.txt')]).toEqual(['dod', 'mine\n']);
  });
});
