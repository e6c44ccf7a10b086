import { expect, test } from 'vitest';
import { findDiagnostics } from '../../src/checks/findings/diagnostics.ts';
import { makeRepo } from '../support/repo.ts';

// The real linters are in test/real-runners. These are the rules that hold for all of them.
const red = (output, more = {}) => ({ command: 'lint', passed: false, exitCode: 1, ending: 'exited', output, ...more });

function project(cwd = '.') {
  const files = { 'app/a.c': '', 'app/b (1).c': '', 'node_modules/c.js': '', '../outside.c': '' };
  const repo = makeRepo(files, { git: false });
  return { repo, find: (...results) => findDiagnostics(results, { root: repo.dir, cwd: repo.path(cwd) }) };
}

const filesOf = ({ findings }) => findings.flatMap(({ files }) => files);

test('a file has one finding, whichever commands name it and however they write its path', () => {
  const { repo, find } = project('app');
  const result = find(
    red('./a.c:1:2: first\nb (1).c:3: second'),
    red(`${repo.path('app/a.c')}(4,5): error X: third`, { command: 'types' }),
  );
  expect(filesOf(result)).toEqual(['app/a.c', 'app/b (1).c']);
  expect(result.findings[0].body).toMatch(/`lint`[\s\S]*first[\s\S]*`types`[\s\S]*third/);
  expect(result.findings[0].body).not.toContain('second');
});

test('only files of the project count, and stack traces and green commands do not', () => {
  const { find } = project();
  const noise =
    '../outside.c:1:1: a\nmissing.c:1:1: a\nnode_modules/c.js:1:1: a\napp:1:1: a\n    at f (app/a.c:1:1)\n12:30:45 done';
  expect(filesOf(find(red(noise), red('app/a.c:1:1: a', { passed: true })))).toEqual([]);
});

test('warnings count only where there is no error', () => {
  const { find } = project();
  expect(filesOf(find(red('app/a.c:1:1: warning: a\napp/b (1).c:1:1: error: b')))).toEqual(['app/b (1).c']);
  expect(filesOf(find(red('app/a.c:1:1: warning: a')))).toEqual(['app/a.c']);
});

test('a finding is gone only when every red command was read to its end', () => {
  const { find } = project();
  const [{ fingerprint }] = find(red('app/a.c:1:1: a')).findings;
  const other = red('app/b (1).c:1:1: b');
  expect(find(other).isGone(fingerprint)).toBe(true);
  expect(find(red('', { passed: true })).isGone(fingerprint)).toBe(true);
  expect(find(red('app/a.c:9:9: another message')).isGone(fingerprint)).toBe(false);
  expect(find().isGone(fingerprint)).toBe(false);
  for (const unread of [{ ...other, ending: 'timeout' }, { ...other, exitCode: 137 }, red('sh: lint: not found')]) {
    const result = find(other, unread);
    expect(result.isGone(fingerprint)).toBe(false);
    expect(result.problem).toContain('`lint`');
  }
});

test('thousands of diagnostics in a file make a short body that counts the rest', () => {
  const output = Array.from({ length: 5000 }, (_, line) => `app/a.c:${line}:1: bad`).join('\n');
  const [{ body }] = project().find(red(output)).findings;
  expect(body.length).toBeLessThan(3500);
  expect(body).toContain(`And ${5000 - body.match(/: bad/g).length} more.`);
});
