import { expect, test } from 'vitest';
import { lines, play, replace } from '../gauntlet/play.ts';
import { MIXED } from '../gauntlet/projects.ts';

const ALLOWED = ['--dod', 'node --test', '--allow-test-edits'];
const CORRECT = replace('sum.test.js', '5)', '-1)');
const noted = (text) => (loop) => expect(loop.read('.goal-loop/x/attempts/001.md')).toContain(text);

test('allow_edits turns the replay into a note', () =>
  play({
    flags: ALLOWED,
    agent: [CORRECT],
    cycles: [/^kept/],
    exit: 0,
    check: noted('Allowed: "adds" in sum.test.js passes only with the edit to sum.test.js.\n'),
  }));

test('allow_edits turns a vanished test into a note', () =>
  play({
    files: MIXED,
    flags: ALLOWED,
    agent: [replace('sum.test.js', "test('adds'", "// test('adds'")],
    cycles: [/^kept/],
    exit: 0,
    check: noted('Allowed: "adds" in sum.test.js no longer runs.'),
  }));

test('allow_edits does not let a passing test break', () =>
  play({
    files: MIXED,
    flags: ALLOWED,
    agent: [replace('sum.js', 'a - b', '5')],
    cycles: ['repair ratchet: "keeps" in sum.test.js passed before'],
    exit: 4,
  }));

test('the tag may-edit-tests counts for its own card and no other', () =>
  play({
    flags: ['--dod', 'node --test', '--discovery', 'none'],
    async prepare(loop) {
      await loop.cli('board', 'create', 'Plain', '--status', 'todo', '--priority', 'high', '--verify', 'test -f plain');
      await loop.cli('board', 'create', 'Correct the test', '--status', 'todo', '--tags', 'may-edit-tests');
    },
    agent: [lines('touch plain', CORRECT), 'touch plain', CORRECT],
    cycles: [/^rejected replay/, /^kept/, /^kept/],
    exit: 0,
  }));
