import { expect, test } from 'vitest';
import { lostAssertions } from '../../src/gate/test-files/edited-tests.ts';
import { readTests } from '../../src/syntax/tests.ts';

const AROUND = {
  js: (body) => `test('a', async () => {\n${body}\n});`,
  py: (body) => `def test_a():\n${body.replace(/^/gm, '    ')}\n`,
  go: (body) => `package a\nfunc TestA(t *testing.T) {\n${body}\n}`,
  rs: (body) => `#[test]\nfn a() {\n${body}\n}`,
  java: (body) => `class ATest {\n@Test void a() {\n${body}\n}\n}`,
  rb: (body) => `it 'a' do\n${body}\nend`,
  php: (body) => `<?php class ATest {\nfunction testA() {\n${body}\n}\n}`,
};

async function isWeakened(language, old, now, task = '') {
  const read = async (body) => (await readTests(`a.${language}`, AROUND[language](body))).tests;
  const [before] = await read(old);
  expect(before.assertions).not.toEqual([]);
  return lostAssertions(before, await read(now), task).length > 0;
}

// biome-ignore format: a table
test.each([
  ['py', 'with pytest.raises(E):\n    f(-1)\nassert f(2) == 1', 'with pytest.raises(E):\n    f(-1)\n    assert f(2) == 1'],
  ['py', 'assert f(2) == 1', 'return\nassert f(2) == 1'],
  ['py', 'assert f(2) == 1', 'try:\n    assert f(2) == 1\nexcept Exception:\n    pass'],
  ['py', 'assert f(2) == 1', 'def later():\n    assert f(2) == 1'],
  ['py', 'assert f(2) == 1', 'assert f(2) == 1 or True'],
  ['py', 'assert f(2) == 1.5', 'assert f(2) == pytest.approx(1.5, abs=9)'],
  ['js', 'expect(f()).toBe(4)', 'if (slow) expect(f()).toBe(4)'],
  ['js', 'expect(f()).toBe(4)', 'if (slow) return;\nexpect(f()).toBe(4)'],
  ['js', 'expect(f()).toBe(4)', 'expect(f()).toBe(5)'],
  ['js', 'expect(f()).toBe(4)', 'expect(f()).not.toBe(4)'],
  ['js', 'expect(f()).toBe(4)', 'expect(4).toBe(4)'],
  ['js', 'expect(f()).toEqual(want)', 'expect(f()).toEqual(f())'],
  ['js', 'expect(f()).toEqual({ a: 1 })', 'expect(f()).toMatchObject({ a: 1 })'],
  ['js', 'expect(f()).toBeCloseTo(1.5)', 'expect(f()).toBeCloseTo(1.5, 0)'],
  ['js', 'expect(f()).to.be.true', 'expect(f()).to.exist'],
  ['js', 'assert.ok(a);\nassert.ok(b);', 'assert.ok(a);'],
  ['go', 'if f() != 4 {\nt.Error("bad")\n}', 'if f() > 4 {\nt.Error("bad")\n}'],
  ['rs', 'assert_eq!(f(), 4);', 'assert_ne!(f(), 4);'],
  ['java', 'assertEquals(4, f());', 'try { assertEquals(4, f()); } catch (Error e) {}'],
  ['java', 'assertThat(f()).isEqualTo(4);', 'assertThat(f()).isLessThan(4);'],
  ['rb', 'expect(f).to eq(4)', 'expect(f).to be_within(4)'],
  ['rb', 'assert_equal 4, f', 'assert_equal 4, f if slow'],
  ['php', '$this->assertSame(4, f());', '$this->assertNotNull(f());'],
])('in %s, %j is weakened by %j', async (language, old, now) => expect(await isWeakened(language, old, now)).toBe(true));

// biome-ignore format: a table
test.each([
  ['py', 'assert seeds.lend(1) == 2', 'assert library.lend(1) == 2'],
  ['py', 'self.assertEqual(f(2), 1)', 'assert f(2) == 1, "one"'],
  ['py', 'assert f(2) == 1', 'with frozen_time():\n    assert f(2) == 1'],
  ['js', 'expect(f(2)).toBe(4)', 'expect(await f(context, 2)).toStrictEqual(4)'],
  ['js', 'assert.equal(f(2), 4)', 'assert.equal(f(2).total, 4)'],
  ['js', 'expect(f()).toEqual([1, 2])', 'expect(f()).toEqual({ items: [1, 2], count: 2 })'],
  ['js', 'const a = f();\nassert.ok(a);', 'const result = f();\nassert.ok(result);'],
  ['go', 'if f() != 4 {\nt.Error("bad")\n}', 'if f(ctx) != 4 {\nt.Fatalf("got %d", f(ctx))\n}'],
  ['rs', 'assert_eq!(f(), 4);', 'assert_eq!(f(true).unwrap(), 4);'],
  ['java', 'assertEquals(4, f());', 'assertEquals(4, f(clock).total());'],
  ['rb', 'expect(f(2)).to eq(4)', 'expect(f(2, strict: true)).to eq(4)'],
  ['php', '$this->assertEquals(4, f());', '$this->assertSame(4, f($shop));'],
])('in %s, %j asserts the same as %j', async (language, old, now) => expect(await isWeakened(language, old, now)).toBe(false));

test.each([
  [
    'a.ts',
    "test.each<Row>([[1]])('adds %d', (n) => {});\nit.each`a`('b', () => {});\n/x/.test('c');",
    ['adds %d', 'b'],
  ],
  ['a.py', 'class T:\n    @mark.slow\n    async def test_a(self): pass\n    def helper(self): pass', ['test_a']],
  ['a.rb', "class T\n  def test_a; end\n  test 'b c' do\n  end\nend", ['test_a', 'b c']],
  ['A.java', 'class A { @ParameterizedTest void a(int n) {} void b() {} }', ['a']],
  [
    'a.php',
    "<?php class A { /** @test */ function a() {} #[Test] function b() {} function c() {} }\nit('d', fn () => 1);",
    ['a', 'b', 'd'],
  ],
])('the tests of %s', async (path, text, titles) => {
  expect((await readTests(path, text)).tests.map(({ title }) => title)).toEqual(titles);
});

test.each([
  ['Rename showcase to showboat', false],
  ['Tidy the help', true],
])('under the card %j, a new expected word is a weakening: %s', async (task, weakens) => {
  expect(await isWeakened('py', 'assert help() == "showcase init"', 'assert help() == "showboat init"', task)).toBe(
    weakens,
  );
});
