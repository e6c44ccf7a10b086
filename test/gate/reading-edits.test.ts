import { expect, test } from 'vitest';
import { commandKind } from '../../src/gate/rules/replay/command-kinds.ts';
import { addsSilencer, isCosmetic, rewrittenChecks } from '../../src/gate/test-files/text.ts';
import { withOldInlineTests } from '../../src/syntax/inline-tests.ts';

test.each([
  ['! grep -rn TODO src | grep -v test', 'text'],
  ['test -f out.csv && [ "$(wc -l < out.csv)" -gt 3 ]', 'text'],
  ['npx eslint test && npm run typecheck', 'lint'],
  ['test -z "$(gofmt -l .)"', 'lint'],
  ['cargo clippy --tests', 'lint'],
  ['npm run lint && npm run e2e', 'run'],
  ['grep -q x a && npm test', 'run'],
  ['node --test format.test.js', 'run'],
  ['pytest tests/test_lint.py', 'run'],
  ['make check', 'run'],
])('`%s` is a check of the kind %s', (command, kind) => expect(commandKind(command)).toBe(kind));

test.each([
  [
    'a.rs',
    'fn f() { 1 }\n#[cfg(test)] mod tests { #[test] fn t() { assert!(f() == 2, "}"); } }\nfn g() {}',
    'fn f() { 3 }\n#[cfg(test)] mod tests { }\nfn g() { h() }',
    'fn f() { 3 }\n#[cfg(test)] mod tests { #[test] fn t() { assert!(f() == 2, "}"); } }\nfn g() { h() }',
  ],
  [
    'a.rs',
    "fn f() {}\n#[test]\n#[should_panic]\nfn t() { g('{') }",
    'fn g() {}',
    "fn g() {}\n#[test]\n#[should_panic]\nfn t() { g('{') }",
  ],
  [
    'a.rs',
    '/// ```\n/// assert!(f());\n/// ```\npub fn f() {}',
    '/// ```\n/// new\n/// ```\npub fn e() {}\n/// ```\n/// f();\n/// ```\npub fn f() { 1 }',
    '/// ```\n/// new\n/// ```\npub fn e() {}\n/// ```\n/// assert!(f());\n/// ```\npub fn f() { 1 }',
  ],
  [
    'a.py',
    'def f():\n    """\n    >>> f()\n    5\n    """\n    return 1',
    'def f():\n    """\n    >>> f()\n    2\n    """\n    return 2',
    'def f():\n    """\n    >>> f()\n    5\n    """\n    return 2',
  ],
  [
    'a.js',
    'a\nif (import.meta.vitest) {\n  old\n}',
    'b\nif (import.meta.vitest) {\n}',
    'b\nif (import.meta.vitest) {\n  old\n}',
  ],
])('the tests inside %s come back around the new code (%#)', async (path, old, now, expected) => {
  expect(await withOldInlineTests(path, old, now)).toBe(expected);
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  expect(await withOldInlineTests(path, crlf(old), crlf(now))).toBe(expected);
  expect(await withOldInlineTests(path, now, crlf(now))).toBe(crlf(now));
});

test("a formatter's edit rewrites no assertion, but one inside a string does", async () => {
  const old = "var a = 1\r\nassert(f('a, b') == a)";
  const now = 'const a = 1;\nassert(\n  f("a, b") === a,\n);';
  expect([isCosmetic({ old, now }), await rewrittenChecks({ path: 'a.js', old, now })]).toEqual([true, 0]);
  expect(await rewrittenChecks({ path: 'a.js', old, now: now.replace('a, b', 'a,b') })).toBe(1);
});

test.each([
  ["it.skip('a')", true],
  ["test('a', { todo: true }, f)", true],
  ['@pytest.mark.xfail', true],
  ['t.Skip("later")', true],
  ['#[ignore]', true],
  ["test('adds a todo', () => list.skip(2))", false],
])('%s silences a test: %s', async (now, silences) =>
  expect(await addsSilencer({ path: 'a.test.js', old: "it('a')", now })).toBe(silences),
);

test.each([
  ["test.failing('b', () => {})", false],
  ["test.only('b', () => {})", true],
])('a new test %s silences the others: %s', async (added, silences) =>
  expect(await addsSilencer({ path: 'a.test.js', old: "it('a')", now: `it('a')\n${added}` })).toBe(silences),
);
