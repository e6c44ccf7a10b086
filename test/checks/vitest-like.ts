import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { behavesLikeJest } from './jest-like.ts';
import { project } from './project.ts';

/** What each release of vitest must do. */
export function behavesLikeVitest(modules) {
  behavesLikeJest('vitest', 'vitest run --globals --no-cache', () => modules, {
    withSetup: { flags: '-c own.mjs', files: { 'own.mjs': "export default { test: { setupFiles: ['setup.js'] } };" } },
    noTests: {},
  });

  test("the config's reporters still work, and their JUnit file is not counted again", async () => {
    const { run, root } = project(
      {
        'vitest.config.mjs': `export default { test: { reporters: ['./own.mjs', ['junit', { outputFile: 'junit.xml' }]] } };`,
        'own.mjs': "export default class { onTestRunEnd() { console.log('own reporter'); } }",
        'a.test.js': "it('one', () => {}); it.todo('two'); it.fails('three', () => { throw 1; });",
      },
      { modules },
    );
    const { statuses, result } = await run('npx vitest run --globals --no-cache');
    expect(statuses).toEqual({ 'a.test.js::one': 'passed', 'a.test.js::two': 'todo', 'a.test.js::three': 'todo' });
    expect(result.output).toContain('own reporter');
    expect(readFileSync(join(root, 'junit.xml'), 'utf8')).toContain('name="one"');
  });

  test('a config that does not load is a failure that carries the output', async () => {
    const { report } = await project({ 'vitest.config.mjs': "throw new Error('bad config');" }, { modules }).run(
      'npx vitest run',
    );
    expect(report).toMatchObject({
      complete: false,
      tests: [{ status: 'failed', wholeFile: true, failure: expect.stringContaining('bad config') }],
    });
  });
}
