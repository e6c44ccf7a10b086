import { expect, test } from 'vitest';
import { missingProgram } from '../../src/checks/programs.ts';
import { scratch, writeFiles } from '../support/repo.ts';

function missing(command) {
  const bin = scratch();
  writeFiles(bin, { have: '#!/bin/sh\n', env: '#!/bin/sh\n' });
  return missingProgram(command, '/project', bin);
}

test.each([
  'nope',
  '! nope x',
  'A=1 B="x y" nope',
  'env A=1 nope',
  'cd web && nope',
  'have 2>&1 | nope',
  'have # a remark\nnope',
  'have a#b; nope',
  '(nope)',
  'if have; then nope; fi',
  '>out nope',
])('%j needs nope', (command) => {
  expect(missing(command)).toBe('nope');
});

test.each([
  'have nope',
  'have "a; nope" > nope',
  'have \\\n nope',
  '[ -f x ] && test -d y && exit 0',
  './build/app --version',
  '/project/build/app',
  'goal-loop board drained',
  '$RUNNER test',
  'have $(have) nope',
  'have `have; have` nope',
  'for f in a b; do have $f; done',
  'case $x in nope) have;; esac',
  'f() { have; }; f',
  '. venv/bin/activate && nope',
  'PATH=bin:$PATH nope',
  'command -v nope && nope',
  'nope || have',
  'have install && nope',
  'have <<EOF\nnope\nEOF',
  'have ${',
])('%j needs nothing that is sure to be missing', (command) => {
  expect(missing(command)).toBeUndefined();
});
