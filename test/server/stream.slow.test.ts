import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { serve, waitFor } from './serve.ts';

const DONE = ['--dod', 'test -f done'];
const TASKS = '.goal-loop/x/board/tasks';

function retitle(repo, from, to) {
  const file = `${TASKS}/${readdirSync(repo.path(TASKS))[0]}`;
  repo.write({ [file]: repo.read(file).replace(from, to) });
}

test('the first message has everything, and later ones only what changed', async () => {
  const repo = await makeLoop({}, DONE);
  for (const title of ['One', 'Two']) await repo.cli('board', 'create', title, '--body', 'A long body');
  await repo.run('true', '--max-cycles', '1');
  const { stream, post } = await serve(repo);
  const { next, updates } = await stream();
  const first = await next();
  expect(first).toMatchObject({ loops: [{ project: 'x' }], loop: { cycles: 1 }, order: [1, 2], events: { from: 0 } });
  retitle(repo, 'title: One', 'title: Edited');
  expect(await next()).toEqual({ cards: [expect.objectContaining({ id: 1, title: 'Edited' })] });
  await post('/api/loops/x/suggest', { text: 'Hint' });
  const { events } = await next((update) => update.events);
  expect(events).toMatchObject({ from: first.events.events.length, events: [{ type: 'note' }] });
  rmSync(repo.path(`${TASKS}/002-two.md`));
  expect((await next(({ order }) => order)).order).toEqual([1]);
  expect(JSON.stringify(updates)).not.toContain('A long body');
});

test('a new loop, a broken file and a finished loop all show', async () => {
  const repo = await makeLoop({}, DONE);
  const { next } = await (await serve(repo)).stream('y');
  expect((await next()).loop).toBeNull();
  await repo.cli('scaffold', '--project', 'y', '--goal', 'Second', ...DONE);
  await next(({ loop }) => loop?.goal === 'Second');
  const config = repo.read('.goal-loop/x/board/config.yml');
  repo.write({ '.goal-loop/x/board/config.yml': 'statuses: [' });
  const { loops } = await next((update) => update.loops?.[0].error);
  expect(loops).toMatchObject([{ project: 'x', error: expect.stringMatching(/config\.yml/) }, { state: 'idle' }]);
  repo.write({ '.goal-loop/x/board/config.yml': config });
  await repo.cli('finish', '--project', 'y');
  await next(({ loop }) => loop === null);
  expect(repo.has('.goal-loop/y')).toBe(false);
  await repo.cli('scaffold', '--project', 'y', '--goal', 'Third', ...DONE);
  await next(({ loop }) => loop?.goal === 'Third');
});

test('a runner that dies is shown as dead', async () => {
  const repo = await makeLoop({}, DONE);
  const { next } = await (await serve(repo)).stream();
  const runner = repo.start(['run', ...repo.agent(waitFor('never'))]);
  await next(({ loop }) => loop?.working.length);
  await until(() => repo.calls() === 1);
  runner.child.kill('SIGKILL');
  expect((await next(({ loop }) => loop?.crashed)).loop).toMatchObject({ state: 'stopped', working: [] });
  await repo.cli('stop');
});

test('edits still show after the anchor has vanished and been restored', async () => {
  const repo = await makeLoop({}, DONE);
  await repo.cli('board', 'create', 'One');
  const { next } = await (await serve(repo)).stream();
  await next();
  repo.git('clean', '-fdxq');
  await next(({ events }) => events?.events.some(({ message }) => /restored/.test(message)));
  retitle(repo, 'title: One', 'title: Edited');
  expect((await next(({ cards }) => cards)).cards[0].title).toBe('Edited');
});
