import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const PACKAGE = fileURLToPath(new URL('..', import.meta.url));
const COUNT = 10_000;

/** One test in ten fails. */
const lines = (line) => Array.from({ length: COUNT }, (_, index) => line(index + 1, index % 10 === 0)).join('\n');

const CASES = [
  {
    what: 'node:test',
    command: 'node --test --test-reporter=dot many.test.mjs',
    file: 'many.test.mjs',
    content: `import test from 'node:test';\n${lines((n, fails) => `test('case ${n}', () => { ${fails ? "throw new Error('no');" : ''} });`)}`,
  },
  {
    what: 'TAP',
    command: 'cat many.tap',
    file: 'many.tap',
    content: `1..${COUNT}\n${lines((n, fails) => `${fails ? 'not ' : ''}ok ${n} case ${n}\n  ---\n  message: text\n  ...`)}\n`,
  },
  {
    what: 'JUnit',
    command: 'cp many junit.xml',
    file: 'many',
    content: `<testsuite name="s">${lines((n, fails) => `<testcase classname="a.B${n % 100}" name="case ${n}">${fails ? '<failure message="no">at B</failure>' : ''}</testcase>`)}</testsuite>`,
  },
];

/** Bundles runTests into a folder that it will take for the installed package. */
async function load(folder) {
  for (const name of ['templates', 'reporters', 'node_modules']) symlinkSync(join(PACKAGE, name), join(folder, name));
  const outfile = join(folder, 'run-tests.mjs');
  const entryPoints = [join(PACKAGE, 'src/checks/run-tests.ts')];
  await build({ entryPoints, outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });
  return (await import(pathToFileURL(outfile).href)).runTests;
}

export default async function testResults() {
  const folder = mkdtempSync(join(tmpdir(), 'goal-loop-bench-'));
  try {
    const runTests = await load(folder);
    const root = join(folder, 'project');
    mkdirSync(root);
    /** The time that runTests takes beyond the command's own. */
    const time = async (command) => {
      const started = performance.now();
      const { result, report } = await runTests(
        command,
        { root, cwd: root, env: {}, timeoutMs: 300_000 },
        { junit: [] },
      );
      return { ms: Math.max(0, performance.now() - started - result.durationMs), tests: report?.tests.length };
    };
    const results = [];
    for (const { what, command, file, content } of CASES) {
      writeFileSync(join(root, file), content);
      const { ms, tests } = await time(command);
      if (tests !== COUNT) throw new Error(`${what}: read ${tests} of ${COUNT} results`);
      results.push({ what: `read 10,000 ${what} results`, measured: ms, floor: 1000, unit: 'ms', target: 1 });
    }
    return results;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
