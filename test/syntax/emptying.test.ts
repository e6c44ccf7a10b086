import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { definitionsIn, withEmptied } from '../../src/syntax/definitions.ts';

async function emptied(path: string, text: string, name: string) {
  const definition = (await definitionsIn(path, text)).find((each) => each.name === name);
  return withEmptied(text, definition);
}

test.each([
  ['a.js', 'function a() { return 1 }\nconst b = () => 2;\nclass C { c() { return 3 } }', ['a', 'b', 'c']],
  ['a.js', "app.get('/x', (req, res) => res.send([1].map((n) => n)));", ["get('/x')"]],
  ['a.js', 'function nothing() {}\nconst fs = require("fs");\nexports.limit = 3;', ['exports.limit']],
  ['a.ts', 'export const a = <T>(x: T): T => x;\ninterface I { m(): void }', ['a']],
  ['a.tsx', 'export default function Page() { return <p>é😀</p>; }', ['Page']],
  ['a.py', 'LIMIT = 3\nclass A:\n    def m(self):\n        return 1\n    def n(self): ...\n', ['m', 'LIMIT']],
  ['a.go', 'package a\nfunc A() int { return 1 }\nfunc (s *S) B() { s.n++ }\nfunc main() { A() }', ['A', 'B']],
  ['a.rb', 'def a\n  1\nend', []],
])('the definitions of %s: %j', async (path, text, names) => {
  expect((await definitionsIn(path, text)).map(({ name }) => name)).toEqual(names);
});

test.each([
  ['const é = "😀";\r\nfunction f() { return 1 }', 'f', 'f()'],
  ['const f = () => ({ a: 1 });', 'f', 'f()'],
  ['class A {}\nclass B extends A { constructor() { super(); this.n = 1 } }', 'constructor', 'new B().n'],
  ['const table = { a: 1 };', 'table', 'table'],
])('emptied JavaScript still loads, and gives nothing: %j', async (text, name, call) => {
  const result = (source) => new Function(`${source}\nreturn ${call};`)();
  expect([result(text), result(await emptied('a.js', text, name))]).toEqual([expect.anything(), undefined]);
});

test.each([
  ['def f():\n    """Says one."""\n    return 1\n', 'f()'],
  ['def f(): return 1\n', 'f()'],
  ['class A:\n\t@staticmethod\n\tdef f():\n\t\tif True:\n\t\t\treturn 1\n', 'A.f()'],
])('emptied Python still loads, and gives nothing: %j', async (text, call) => {
  const result = (source) => execFileSync('python3', ['-c', `${source}print(${call})`], { encoding: 'utf8' }).trim();
  expect([result(text), result(await emptied('a.py', text, 'f'))]).toEqual(['1', 'None']);
});

test('layout and comments make no other definition, and other code does', async () => {
  const codeOf = async (text) => (await definitionsIn('a.js', text))[0].code;
  const code = await codeOf('function f(a) { return a + 1; }');
  expect(await codeOf('function f(a) {\n  // One more.\n  return a+1;\n}')).toBe(code);
  expect(await codeOf('function f(a) { return a + 2; }')).not.toBe(code);
});
