import { join } from 'node:path';
import { expect, test } from 'vitest';
import { surveyCheckout } from '../../src/workspace/copy/survey.ts';
import { makeLoop } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';

test('an ignored folder is copied whole, and only what a build makes again is left out', async () => {
  const repo = makeRepo({ '.gitignore': '/static/\n/public/vendor/\n/dist/\n', 'public/index.html': '' });
  const kept = ['public/vendor/a.js', 'static/admin/dist/a.js', 'static/admin/vendor/a.js'];
  const built = ['dist/a.js', 'static/native/CMakeCache.txt'];
  repo.write(Object.fromEntries([...kept, ...built].map((path) => [path, ''])));
  const anchor = join(repo.dir, '.goal-loop/x');
  const { files, leftOut } = await surveyCheckout({ checkout: repo.dir, anchor, dir: '.', commands: [] });
  expect([...files.keys()].filter((path) => !path.endsWith('/')).sort()).toEqual(kept);
  expect(leftOut.map(({ path }) => path).sort()).toEqual(['dist/', 'static/native/']);
});

test('the start names a build that is red already, and a suite of which nothing loads', async () => {
  const loop = await makeLoop({
    'package.json': '{ "scripts": { "test": "node --test", "build": "node build.js" } }',
    'build.js': 'process.exit(1);\n',
    'a.test.js': "require('./dist/a.js');\n",
    '.gitignore': 'dist/\n',
  });
  loop.write({ 'dist/a.js': '' });
  const { stdout } = await loop.run('true', '--max-cycles', '1');
  expect(stdout).toContain('No step has to make `npm run build` green.');
  expect(stdout).toContain('Left out: dist/ (build output). Most of the suite does not load.');
});
