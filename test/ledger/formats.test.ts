import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRepo, PROJECT_ROOT } from '../support/repo.ts';

// Each was written by the release that brought its format, and is never written again.
const ANCHORS = join(PROJECT_ROOT, 'test/fixtures/anchors');

test.each(readdirSync(ANCHORS))('an anchor of %s opens whole, and its loop goes on', async (name) => {
  const repo = makeRepo({ 'keep.txt': 'keep\n', a: '', b: '' });
  cpSync(join(ANCHORS, name), repo.path('.goal-loop/x'), { recursive: true });
  repo.write({ '.goal-loop/.gitignore': '*\n' });
  expect(await repo.json('status')).toMatchObject({
    project: 'x',
    reason: 'max_cycles',
    cycles: 3,
    cards: { todo: 1, review: 1, done: 1 },
  });
  expect(await repo.json('review')).toMatchObject([{ id: 2, proven: true }]);

  const run = await repo.cli('run', '--agent-cmd', 'cat > ../brief; touch c');
  expect(run.code, run.output).toBe(0);
  expect(repo.read('../brief')).toMatch(
    /cycle 4[\s\S]*clearing the folder[\s\S]*touch is enough[\s\S]*Leave keep\.txt alone/,
  );
});
