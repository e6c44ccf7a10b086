import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { serve } from '../server/serve.ts';
import { makeLoop } from '../support/loop.ts';

const CARDS = [1, 2, 3];
const CRITERIA = ['test -f file-1', 'test -f file-3', 'goal-loop board drained'];
/** Each step writes its card's file anew. The first try at card 3 also edits a protected file, and is refused. */
const AGENT = `echo $CALL > file-$GOAL_LOOP_CARD; [ $CALL != 3 ] || echo looser > rules
echo "{\\"summary\\": \\"Step $CALL of card $GOAL_LOOP_CARD\\"}"`;

const card = fc.constantFrom(...CARDS);
const ACTION = fc.oneof(
  fc.tuple(fc.constantFrom('approve', 'reject', 'revert', 'revert-by-hand'), card),
  fc.tuple(fc.constant('drag'), card, fc.constantFrom('todo', 'in-progress', 'review', 'done')),
  fc.tuple(fc.constant('adopt'), fc.constantFrom(1, 3)),
  fc.tuple(fc.constant('run')),
);

const sectionOf = (markdown, title) => markdown.split(`### ${title}\n`)[1]?.split(/^(###|<details>)/m)[0] ?? '';

async function act(loop, api, [name, id, status]) {
  if (name === 'approve' || name === 'adopt') await loop.cli('review', name, `${id}`);
  else if (name === 'reject') await api.post(`/api/loops/x/cards/${id}/reject`, { note: 'Not so' });
  else if (name === 'revert') await loop.cli('review', 'reject', `${id}`, '--revert');
  else if (name === 'drag') await api.patch(`/api/loops/x/cards/${id}`, { status });
  else if (name === 'run') await loop.run(AGENT, '--max-cycles', '1');
  else {
    const [commit, subject] = loop.git('log', '-1', '--format=%H%n%s', '--', `file-${id}`).split('\n');
    if (subject?.startsWith('Step')) loop.git('revert', '--no-edit', commit);
  }
}

/** The oracle reads only the files and the board: a step's file holds the number of its call. */
async function expectTruth(loop, api) {
  const [board, status, review] = [await loop.cards(), await loop.status(), await loop.json('review')];
  const markdown = (await loop.cli('report')).stdout;
  const summaries = await api.get('/api/loops/x/cards');
  const isOpen = ({ status }) => status !== 'review' && status !== 'done';
  const passes = (command) =>
    command.includes('drained')
      ? !board.some(isOpen)
      : spawnSync('sh', ['-c', command], { cwd: loop.dir }).status === 0;

  expect((await api.get('/api/loops/x/report')).markdown.trim()).toBe(markdown.trim());
  for (const command of CRITERIA.filter((each) => !passes(each))) {
    const shown = [status.dod.find((each) => each.command === command).passed, markdown.includes(`[x] \`${command}\``)];
    expect(shown, command).toEqual([false, false]);
  }
  if (status.met) expect(CRITERIA.filter((command) => !passes(command))).toEqual([]);
  const waiting = board
    .filter(({ status }) => status === 'review')
    .map(({ id }) => id)
    .sort();
  const lists = [review, await api.get('/api/loops/x/review'), summaries.filter(({ waits }) => waits)];
  for (const list of lists) expect(list.map(({ id }) => id).sort()).toEqual(waiting);
  expect(status.to_review).toBe(waiting.length);

  for (const id of CARDS) {
    const own = board.find((each) => each.id === id);
    const step = loop.has(`file-${id}`) && `Step ${loop.read(`file-${id}`).trim()} of card ${id}`;
    const [changed, left] = [sectionOf(markdown, 'What changed'), sectionOf(markdown, 'What is left')];
    const detail = await api.get(`/api/loops/x/cards/${id}`);
    expect(left.includes(`(card ${id})`), `card ${id} is left`).toBe(isOpen(own));
    expect(detail.commits.length > 0, `card ${id} has commits`).toBe(Boolean(step));
    if (!step)
      expect([changed.includes(`card ${id}`), changed.includes(own.title), detail.proven]).toEqual([
        false,
        false,
        false,
      ]);
    else if (!isOpen(own)) expect(changed).toContain(step);
    else expect(detail.proven).toBe(false);
    if (new RegExp(`\\(card ${id}\\): sent back`).test(left)) expect(changed).not.toContain(own.title);
  }
  const isAdopted = loop.read('rules') === 'looser\n';
  expect([markdown.includes('- Cycle 3:'), (await api.get('/api/loops/x/cycles/3')).adoptable]).toEqual([
    !isAdopted,
    !isAdopted,
  ]);
}

const SEQUENCES = [
  [['adopt', 3], ['revert', 3], ['adopt', 3], ['reject', 2], ['run']],
  ...fc.sample(fc.array(ACTION, { minLength: 6, maxLength: 6 }), {
    seed: 17,
    numRuns: Number(process.env.SEQUENCES ?? 6),
  }),
];

test.each(SEQUENCES.map((actions) => [actions.join(' '), actions]))(
  'every view agrees with git and the board after %s',
  async (_, actions) => {
    const loop = await makeLoop(
      { rules: 'strict\n' },
      [...CRITERIA.flatMap((command) => ['--dod', command]), '--protect', 'rules'],
      { inCheckout: true },
    );
    const api = await serve(loop);
    for (const id of CARDS)
      await api.post('/api/loops/x/cards', { title: `Write file ${id}`, verify: `test -f file-${id}` });
    await loop.run(AGENT, '--max-cycles', '3');
    await expectTruth(loop, api);
    for (const action of actions) {
      await act(loop, api, action);
      await expectTruth(loop, api);
    }
  },
);
