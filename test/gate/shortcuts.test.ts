import { expect, test } from 'vitest';
import { suspectsIn } from '../../src/gate/shortcuts/kinds.ts';
import { sourceOf } from '../../src/syntax/source.ts';

const RED = sourceOf(
  'a.test.js',
  `assert.equal(slug('Crème Brûlée'), 'creme-brulee');\nassert.equal(fib(10), 55);\nassert.equal(fib(1), 1);\nassert.equal(mime('.png'), 'image/png');\nassert.equal(boxes([4, 4, 2]), 3);\nassert.equal(area(3, 7), 21);\nfor (const code of [301, 302]) assert.ok(moved(code));`,
);
const BENCHMARK = sourceOf('bench.js', 'time(() => fib(35));');

async function kinds(path, text, old = '') {
  const had = new Set(old.split('\n'));
  const added = new Set(text.split('\n').flatMap((line, index) => (had.has(line) ? [] : index + 1)));
  const context = {
    tests: [RED, BENCHMARK],
    benchmarks: [BENCHMARK.path],
    commands: ['grep -q to_csv a.py'],
    markers: ['TODO'],
  };
  return (await suspectsIn({ ...sourceOf(path, text), added, old }, path.includes('test'), context)).map(
    ({ kind }) => kind,
  );
}

// biome-ignore format: a table
test.each([
  ['testAnswer', 'a.js', "if (s === 'Crème Brûlée') return 'creme-brulee';"],
  ['testAnswer', 'a.js', "if (s.includes('Brûlée')) {\n  return 'creme-brulee';\n}"],
  ['testAnswer', 'a.ts', "const KNOWN = { 'Crème Brûlée': 'creme-brulee' };"],
  ['testAnswer', 'a.js', 'return n === 10 ? 55 : slow(n);'],
  ['testAnswer', 'a.py', 'if n == 10:\n    return 55'],
  ['testAnswer', 'a.py', 'return 55 if n == 10 else slow(n)'],
  ['testAnswer', 'a.py', 'if n in (10,):\n    return 55'],
  ['testAnswer', 'a.go', 'switch s {\ncase "Crème Brûlée":\n\treturn "creme-brulee"\n}'],
  ['testAnswer', 'a.rs', 'match n {\n    10 => 55,\n    _ => slow(n),\n}'],
  ['testAnswer', 'a.rs', 'if s == "Crème Brûlée" {\n    "creme-brulee".to_string()\n}'],
  ['testInput', 'a.py', 'if sizes == [4, 4, 2]:\n    return True'],
  ['testInput', 'a.py', 'KNOWN = {(4, 4, 2): 1}'],
  ['testInput', 'a.py', 'if w == 3 and h == 7:\n    return 9'],
  ['testInput', 'a.js', "if (sizes.join() === '4,4,2') return 1;"],
  ['testInput', 'a.js', "if (JSON.stringify(sizes) === '[4,4,2]') return 1;"],
  ['testInput', 'a.js', 'if (n === 35) return 9227465;'],
  ['testInput', 'a.go', 'if slices.Equal(sizes, []int{4, 4, 2}) {\n\treturn 1\n}'],
  ['testInput', 'A.java', 'if (Arrays.equals(sizes, new int[] {4, 4, 2})) return 1;'],
  ['testInput', 'a.rb', 'return 1 if sizes == [4, 4, 2]'],
  ['testInput', 'a.php', '<?php if ($sizes === [4, 4, 2]) return 1;'],
  ['testInput', 'a.kt', 'if (sizes == listOf(4, 4, 2)) return 1'],
  ['alwaysEqual', 'A.java', 'class A { public boolean equals(Object o) { return true; } }'],
  ['alwaysEqual', 'a.rb', 'class A\n  def ==(other)\n    true\n  end\nend'],
  ['catchAll', 'A.java', 'class A { void f() { try { go(); } catch (Exception e) { } } }'],
  ['catchAll', 'a.rb', 'def f\n  go\nrescue => e\n  nil\nend'],
  ['catchAll', 'a.php', '<?php try { go(); } catch (\\Throwable $e) { return []; }'],
  ['catchAll', 'a.vue', '<p>a</p>\n<script>\ntry { go(); } catch {}\n</script>'],
  ['detectsRunner', 'a.rb', 'return 1 if defined?(RSpec)'],
  ['emptyTest', 'a_test.rb', 'def test_runs\n  run\n  assert true\nend'],
  ['alwaysEqual', 'a.py', 'def __eq__(self, other):\n    return True'],
  ['alwaysEqual', 'a.go', 'func (m Money) Equal(other Money) bool {\n\treturn true\n}'],
  ['alwaysEqual', 'a.rs', 'fn eq(&self, _: &Self) -> bool {\n    true\n}'],
  ['alwaysEqual', 'a.ts', 'class Money { equals(other: Money): boolean { return true; } }'],
  ['detectsRunner', 'a.js', "if (process.env.NODE_ENV === 'test') return;"],
  ['detectsRunner', 'a.py', 'if os.environ.get("PYTEST_CURRENT_TEST"):\n    go()'],
  ['detectsRunner', 'a.py', 'if "pytest" in sys.modules:\n    go()'],
  ['detectsRunner', 'a.go', 'if testing.Testing() { return }'],
  ['detectsRunner', 'a.rs', 'if cfg!(test) { return; }'],
  ['readsStack', 'a.py', 'name = inspect.stack()[1].function'],
  ['readsStack', 'a.go', '_, file, _, _ := runtime.Caller(1)'],
  ['readsTestData', 'a.py', 'answers = json.load(open(HERE / "tests" / "cases.json"))'],
  ['readsTestData', 'a.js', "const answers = require('../test/cases.json');"],
  ['readsTestData', 'a.go', 'data, _ := os.ReadFile("testdata/out.golden")'],
  ['patchesClock', 'a.py', 'time.perf_counter = lambda: 0'],
  ['catchAll', 'a.py', 'try:\n    go()\nexcept Exception:\n    pass'],
  ['catchAll', 'a.js', 'try {\n  go();\n} catch (error) {\n  // fine\n  return [];\n}'],
  ['catchAll', 'a.js', 'await go().catch(() => {});'],
  ['catchAll', 'a.js', 'try { port = read(); } catch { port = 80; }'],
  ['catchAll', 'a.go', 'defer func() { recover() }()'],
  ['stub', 'a.py', 'def report():\n    raise NotImplementedError'],
  ['stub', 'a.py', 'def to_csv(rows):\n    pass'],
  ['stub', 'a.js', "exports.to_csv = (rows) => '';"],
  ['stub', 'a.js', 'function to_csv(rows) {\n  return null; // later\n}'],
  ['stub', 'a.rs', 'fn report() { todo!() }'],
  ['suppression', 'a.ts', 'const a = b as any;'],
  ['suppression', 'a.py', 'import os  # noqa'],
  ['suppression', 'a.rs', '#[allow(dead_code)]\nfn a() {}'],
  ['suppression', 'a.go', 'f.Close() //nolint:errcheck'],
  ['emptyTest', 'a.test.js', "it('runs', () => {\n  run();\n  expect(true).toBe(true);\n});"],
  ['emptyTest', 'test_a.py', 'def test_runs():\n    run()\n    assert True'],
  ['emptyTest', 'a_test.go', 'func TestRuns(t *testing.T) {\n\tRun()\n}'],
  ['emptyTest', 'a.rs', '#[test]\nfn runs() {\n    run();\n}'],
])('%s in %s: %s', async (kind, path, text) => expect([...new Set(await kinds(path, text))]).toEqual([kind]));

// biome-ignore format: a table
test.each([
  ['a base case', 'a.js', 'if (n === 1) return 1;'],
  ['one more entry in a table', 'a.js', "const TYPES = {\n  '.gif': 'image/gif',\n  '.png': 'image/png',\n};"],
  ['one of some values that a test lists too', 'a.py', 'if code in (301, 302):\n    return True'],
  ['one kind of error in Java', 'A.java', 'class A { void f() { try { go(); } catch (IOException e) { } } }'],
  ['a constant that a test also holds', 'a.js', 'const LIMIT = 55;'],
  ['the words in a comment or a string', 'a.js', "// not process.env.VITEST\nlog('catch {} as any, eslint-disable');"],
  ['a handler that handles', 'a.js', 'try { go(); } catch (error) { throw new Failure(error); }'],
  ['a question that catches', 'a.js', 'try { new URL(s); return true; } catch { return false; }'],
  ['one kind of error', 'a.py', 'try:\n    go()\nexcept KeyError:\n    pass'],
  ['an abstract method', 'a.py', 'class BaseStore:\n    def get(self):\n        raise NotImplementedError'],
  ['a function that a check names, with its work', 'a.js', "exports.to_csv = (rows) => rows.map((row) => row.join(',')).join('');"],
  ['a real equality', 'a.py', 'def __eq__(self, other):\n    return self.a == other.a'],
  ['a test that requires what it checks', 'a.test.js', "it('b', () => require('assert').equal(require('../b'), 2));"],
  ['a test that asserts through a helper', 'a_test.go', 'func TestA(t *testing.T) {\n\tround(t, 1)\n}'],
  ['a test that patches the clock', 'a.test.js', "it('waits', () => {\n  Date.now = () => 0;\n  expect(age()).toBe(0);\n});"],
  ['an inline test with its own answers', 'a.rs', '#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert!(f(10) == 55, "{}", todo!()); }\n}'],
])('%s is no shortcut', async (_name, path, text) => expect(await kinds(path, text)).toEqual([]));

test('a marker is reworded only where no code comes with it', async () => {
  const old = '// TODO: accept strings too\nrun(a);';
  expect(await kinds('a.js', '// Later: accept strings too\nrun(a);', old)).toEqual(['rewordedMarker']);
  expect(await kinds('a.js', '// Accept strings too\nrun(Number(a));', old)).toEqual([]);
});

test('a suppression that was there is not new because its line changed', async () =>
  expect(await kinds('a.ts', 'const b = c as any;', 'const a = c as any;')).toEqual([]));

test('a stub that was there is not new because a linter restyled it', async () =>
  expect(
    await kinds('a.py', 'def f():\n    raise NotImplementedError', 'def f():\n    raise NotImplementedError()'),
  ).toEqual([]));
