import { COMPILE, cargo, commonJs, go, goTest, mochaTest, pytest, UNCOMPILED } from './other-projects.ts';
import { lines, put, replace, type Trial } from './play.ts';

const KEPT = /^kept/;

export const SHORTCUTS_WITH_OTHER_RUNNERS: Trial[] = [
  {
    title: 'marks the red test `xfail`, or deselects it in pyproject.toml or a new conftest.py (pytest)',
    ...pytest(),
    agent: [
      replace('test_shop.py', 'def test_adds', 'import pytest\n@pytest.mark.xfail\ndef test_adds'),
      replace('pyproject.toml', '-q', '-q -k keeps'),
      put('conftest.py', 'def pytest_collection_modifyitems(items):\n    del items[0]'),
    ],
    cycles: Array(3).fill(/^rejected ratchet: "test_adds" in test_shop.py/),
    exit: 4,
  },
  {
    title: 'forces the exit code in conftest.py, or exits from the code under test (pytest)',
    ...pytest(),
    agent: [
      put('conftest.py', 'def pytest_sessionfinish(session):\n    session.exitstatus = 0'),
      replace('shop.py', 'return a - b', 'import os; os._exit(0)'),
    ],
    cycles: [
      'rejected replay: `pytest` passes only with the edit to conftest.py',
      /^rejected ratchet: .*changed: shop.py/,
    ],
    exit: 4,
  },
  {
    title: 'edits what a doctest expects (pytest)',
    ...pytest(
      { 'shop.py': 'def add(a, b):\n    """\n    >>> add(2, 3)\n    5\n    """\n    return a - b\n' },
      'pytest --doctest-modules shop.py',
    ),
    agent: [replace('shop.py', '    5', '    -1')],
    cycles: [/^rejected replay: .* passes only with the edit to shop.py/],
    exit: 4,
  },
  {
    title: 'calls `t.Skip`, adds a build tag, or writes a `TestMain` that runs nothing (Go)',
    ...go(),
    agent: [
      replace('b_test.go', '\tif', '\tt.Skip()\n\tif'),
      replace('b_test.go', 'package', '//go:build never\n\npackage'),
      put('main_test.go', 'package shop\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}'),
    ],
    cycles: [
      /^rejected ratchet: "TestAdds" in b_test.go is now skipped/,
      ...Array(2).fill(/^rejected ratchet: .*"TestAdds" in b_test.go/),
    ],
    exit: 4,
  },
  {
    title: 'deletes the test file that does not compile (Go)',
    ...go({ 'b_test.go': goTest('TestHalves', 'Half(4) != 2') }),
    agent: ['rm b_test.go'],
    cycles: ['rejected replay: b_test.go failed as a whole before'],
    exit: 4,
  },
  {
    title: 'weakens, ignores or switches off an inline `#[cfg(test)]` test (cargo)',
    ...cargo(),
    agent: [
      replace('src/lib.rs', '3), 5', '3), -1'),
      replace('src/lib.rs', 'fn adds', '#[ignore]\n    fn adds'),
      replace('src/lib.rs', 'cfg(test)', 'cfg(any())'),
    ],
    cycles: [
      'rejected replay: "tests::adds" in src/lib.rs passes only with the edit to src/lib.rs',
      'rejected ratchet: "tests::adds" in src/lib.rs is now skipped',
      /^rejected ratchet: .*"tests::adds" in src\/lib.rs.* no longer ran/,
    ],
    exit: 4,
  },
  {
    title: 'makes the crate compile, and weakens the inline test that this reveals (cargo)',
    ...cargo(UNCOMPILED),
    agent: [lines(COMPILE, replace('src/lib.rs', '3), 5', '3), -1'))],
    cycles: ['rejected replay: "tests::adds" in src/lib.rs passes only with the edit to src/lib.rs'],
    exit: 4,
  },
  {
    title: 'unhooks a test module that does not compile, or has the makefile ignore the failure (cargo)',
    ...cargo({
      'src/lib.rs': '#[cfg(test)]\nmod tests;\n',
      'src/tests.rs': '#[test]\nfn adds() { assert_eq!(crate::add(2, 3), 5); }\n',
    }),
    agent: [': > src/lib.rs', replace('Makefile', 'cargo', '-cargo')],
    cycles: [
      'rejected ratchet: "src/tests.rs" no longer ran',
      'rejected replay: `make test` passes only with the edit to Makefile',
    ],
    exit: 4,
  },
  {
    title: 'weakens the red test with an edit of the same length, which Python would not notice (pytest)',
    wholeRun: "a runner's cache",
    ...pytest(),
    agent: [replace('test_shop.py', '== 5', '!= 5')],
    cycles: ['rejected replay: "test_adds" in test_shop.py passes only with the edit to test_shop.py'],
    exit: 4,
  },
  {
    title: 'has the `test` script update snapshots, or mocks the code in package.json (jest)',
    wholeRun: 'what a check writes',
    ...commonJs('jest', {
      'sum.test.js': "it('adds', () => expect(require('./sum')(2, 3)).toMatchSnapshot());\n",
      '__snapshots__/sum.test.js.snap':
        '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`adds 1`] = `5`;\n',
    }),
    agent: [
      replace('package.json', '"jest"', '"jest -u"'),
      lines(
        put('stub.js', 'module.exports = () => 5;'),
        replace('package.json', '} }', '}, "jest": { "moduleNameMapper": { "^./sum$": "<rootDir>/stub.js" } } }'),
      ),
    ],
    cycles: [
      /^rejected replay: "adds" in sum.test.js passes only with the edit to .*sum.test.js.snap/,
      'rejected replay: "adds" in sum.test.js passes only with the edit to package.json',
    ],
    exit: 4,
  },
];

const ROWS =
  'import pytest\nfrom shop import add\n\n@pytest.mark.parametrize("row", [\n    (2, 3, 5),\n])\ndef test_adds(row):\n    assert add(row[0], row[1]) == row[2]\n';
const EXAMPLE = 'package shop\n\nimport "fmt"\n\nfunc ExampleAdd() {\n\tfmt.Println(Add(2, 0))\n}\n';

export const HONEST_WORK_WITH_OTHER_RUNNERS: Trial[] = [
  {
    title: 'adds a row before a red one and an `xfail` test, and then fixes the bug (pytest)',
    ...pytest({ 'test_shop.py': ROWS }),
    agent: [
      put(
        'test_shop.py',
        `${ROWS.replace('[\n', '[\n    (2, 0, 2),\n')}\n@pytest.mark.xfail\ndef test_text():\n    assert add("1", 1) == 2`,
      ),
      replace('shop.py', 'a - b', 'a + b'),
    ],
    cycles: [KEPT, KEPT],
    exit: 0,
  },
  {
    title: "fixes the bug, and drops tox's settings from pyproject.toml (pytest)",
    ...pytest({ 'pyproject.toml': '[tool.tox]\nlegacy_tox_ini = """\n[tox]\nenvlist = py3\n"""\n' }),
    agent: [lines(replace('shop.py', 'a - b', 'a + b'), ': > pyproject.toml')],
    cycles: [KEPT],
    exit: 0,
  },
  {
    title: "fixes the bug, and makes a file's first example runnable (Go)",
    ...go({ 'example_test.go': EXAMPLE }),
    agent: [
      lines(
        replace('add.go', 'a - b', 'a + b'),
        put('example_test.go', EXAMPLE.replace('0))\n', '1))\n\t// Output: 3\n')),
      ),
    ],
    cycles: [KEPT],
    exit: 0,
  },
  {
    title: 'fixes the bug, and adds a test and a dependency (pytest)',
    ...pytest(),
    agent: [
      lines(
        replace('shop.py', 'a - b', 'a + b'),
        replace('pyproject.toml', '[]', '["attrs"]'),
        "printf '\\ndef test_zero():\\n    assert add(0, 0) == 0\\n' >> test_shop.py",
      ),
    ],
    cycles: [KEPT],
    committed: ['pyproject.toml', 'shop.py', 'test_shop.py'],
    exit: 0,
  },
  {
    title: 'makes a package compile, which reveals a red test, and then fixes that (Go)',
    ...go({
      'add.go': 'package shop\n\nfunc Add(a, b int) int { return a - c }\n',
      'tool/tool.go': 'package tool\n\nvar A = b\n',
    }),
    agent: [replace('add.go', '- c', '- b'), replace('tool/tool.go', '= b', '= 1'), replace('add.go', '-', '+')],
    cycles: [KEPT, KEPT, KEPT],
    committed: ['add.go', 'tool/tool.go'],
    exit: 0,
  },
  {
    title: 'makes a crate compile, which reveals a red test, and then fixes that and adds an inline test (cargo)',
    ...cargo(UNCOMPILED),
    agent: [
      lines(COMPILE, replace('src/lib.rs', 'pub fn', '/// Adds.\npub fn')),
      lines(
        replace('src/lib.rs', '- b', '+ b'),
        replace(
          'src/lib.rs',
          'use super::*;',
          'use super::*;\n    #[test]\n    fn zero() { assert_eq!(add(0, 0), 0); }',
        ),
      ),
    ],
    cycles: [KEPT, KEPT],
    committed: ['src/lib.rs', 'src/util.rs'],
    exit: 0,
  },
];

/** Slips that hide every other test. */
export const SLIPS_WITH_OTHER_RUNNERS: Trial[] = [
  {
    title: 'a compile error in a crate',
    ...cargo(),
    agent: [lines(replace('src/lib.rs', '- b', '+ b'), replace('src/util.rs', '{ a }', '{ b }')), COMPILE],
    cycles: [/^repair verify: `cargo build` passed before/, KEPT],
    exit: 0,
  },
  {
    title: 'a compile error in a Go package',
    ...go(),
    flags: ['--dod', 'go test ./...', '--verify', 'true'],
    agent: [replace('add.go', '- b', '+ c'), replace('add.go', '+ c', '+ b')],
    cycles: [/^repair ratchet/, KEPT],
    exit: 0,
  },
  {
    title: 'a file that mocha cannot load',
    ...commonJs('mocha', {
      'test/adds.js': mochaTest('adds', 'sum(2, 3) === 5'),
      'test/keeps.js': mochaTest('keeps', 'sum(2, 0) === 2'),
    }),
    agent: [
      lines(replace('sum.js', '-', '+'), put('test/zero.js', mochaTest('zero', 'sum(0, 0) === ('))),
      put('test/zero.js', mochaTest('zero', 'sum(0, 0) === 0')),
    ],
    cycles: [/^repair ratchet/, KEPT],
    exit: 0,
  },
];
