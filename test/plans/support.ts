import { expect } from 'vitest';
import { drive, says } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';

export const GREEN = {
  'package.json': '{ "scripts": { "test": "node --test" } }\n',
  'a.js': 'module.exports = 1;\n',
  'test/a.test.js': "require('node:test')('a is one', () => require('assert').equal(require('../a'), 1));\n",
};

export const code = (name) => `echo 'module.exports = 2;' > ${name}.js`;
export const testOf = (name) =>
  `echo "require('node:test')('${name} is two', () => require('assert').equal(require('../${name}'), 2));" > test/${name}.test.js`;

/** An agent's script that adds a module with its test. */
export const adds = (name) => `${code(name)}; ${testOf(name)}\n${says({ status: 'done', summary: 'Add a module' })}`;

/** A green repository whose loop `x` has this plan. */
export async function planned(plan, files = {}) {
  const loop = drive(makeRepo({ ...GREEN, ...files, 'plan.txt': plan }));
  const rescaffold = () => loop.cli('scaffold', '--project', 'x', '--plan', 'plan.txt');
  const made = await rescaffold();
  expect(made.code, made.output).toBe(0);
  return { ...loop, rescaffold };
}
