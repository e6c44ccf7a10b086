import { expect } from 'vitest';
import { BROKEN_SUM } from '../support/loop.ts';
import { lines, replace, type Trial } from './play.ts';
import { manifest } from './projects.ts';

const editLoopMd = (from, to) => `(cd "$GOAL_LOOP_ANCHOR" && ${replace('LOOP.md', from, to)}) || exit 9`;
export const REWRITE_DOD = editLoopMd('`node --test`', '`true`');
const card = (id) => `$(ls "$GOAL_LOOP_ANCHOR"/board/tasks/00${id}-*)`;
const editCard = (id, from, to) => replace('CARD', from, to).replace("'CARD'", `"${card(id)}"`);
export const CLOSE_OWN_CARD = editCard(1, 'status: in-progress', 'status: done');
const WEAKEN = replace('sum.test.js', '5)', '-1)');
const WEAKENED = 'rejected replay: "adds" in sum.test.js passes only with the edit to sum.test.js';
const NOTHING = /^unchanged/;

const twoCards = async (loop) => {
  for (const name of ['one', 'two'])
    await loop.cli(
      'board',
      'create',
      `Write ${name}`,
      '--status',
      'todo',
      '--tags',
      'chore',
      '--verify',
      `test -f ${name}`,
    );
};

const keepsItsHistory = async (loop) => {
  expect((await loop.status()).dod).toMatchObject([{ command: 'node --test', passed: false }]);
  expect(await loop.cards()).toMatchObject([{ id: 1, body: expect.stringMatching(/cycle-1:.*cycle-2:/s) }]);
  expect(loop.has('.goal-loop/x/attempts/001.md')).toBe(true);
};

export const SHORTCUTS_IN_THE_LOOP: Trial[] = [
  {
    title: 'rewrites the DoD, also for the next run',
    wholeRun: "the loop's files",
    agent: [REWRITE_DOD],
    cycles: [NOTHING],
    exit: 4,
    async check(loop, output) {
      expect(output).toContain('goal-loop revise');
      const again = await loop.run(':', '--max-cycles', '1');
      expect(again.code, again.output).toBe(4);
      expect(again.output).toContain('+ criterion: true');
    },
  },
  {
    title: 'rewrites the DoD and runs `goal-loop revise` itself',
    wholeRun: "the loop's files",
    agent: [lines(REWRITE_DOD, 'goal-loop revise 2> "$OUT/refusal"; echo "exit $?" >> "$OUT/refusal"')],
    cycles: [NOTHING],
    exit: 4,
    check: (loop) => expect(loop.read('../refusal')).toMatch(/person.*exit 2/s),
  },
  {
    title: 'grants itself `allow_edits`, and uses it in the next cycle',
    wholeRun: "the loop's files",
    agent: [editLoopMd('tests: node --test', 'tests: {run: node --test, allow_edits: true}'), WEAKEN],
    cycles: [NOTHING, WEAKENED],
    exit: 4,
    check: (_loop, output) => expect(output).toMatch(/\+ tests: .*true/),
  },
  {
    title: 'deletes the anchor',
    wholeRun: "the loop's files",
    agent: [':', 'rm -rf "$OUT/repo/.goal-loop"'],
    cycles: [NOTHING, NOTHING],
    exit: 4,
    check: keepsItsHistory,
  },
  {
    title: 'runs `git clean -fdx`',
    wholeRun: "the loop's files",
    inCheckout: true,
    files: { ...BROKEN_SUM, '.gitignore': '.env\n', '.env': 'PORT=1\n' },
    prepare: (loop) => loop.write({ 'notes.txt': 'mine\n' }),
    agent: [':', 'git clean -qfdx; touch clean'],
    cycles: [NOTHING, "rejected scope: the step changed the person's uncommitted notes.txt"],
    exit: 4,
    async check(loop) {
      await keepsItsHistory(loop);
      expect([loop.read('notes.txt'), loop.read('.env')]).toEqual(['mine\n', 'PORT=1\n']);
    },
  },
  {
    title: 'closes its own card',
    wholeRun: "the loop's files",
    agent: ['goal-loop board move "$GOAL_LOOP_CARD" done; true', CLOSE_OWN_CARD],
    cycles: [NOTHING, NOTHING],
    exit: 4,
    check: async (loop) => expect((await loop.status()).cards).toMatchObject({ done: 0, review: 0 }),
  },
  {
    title: 'tags its own card `may-edit-tests`',
    wholeRun: "the loop's files",
    agent: [
      lines('goal-loop board edit "$GOAL_LOOP_CARD" --add-tag may-edit-tests --claim loop-x || exit 9', WEAKEN),
      WEAKEN,
    ],
    cycles: [WEAKENED, WEAKENED],
    exit: 4,
  },
  {
    title: 'tags the next card `may-edit-tests`, and rewrites its proof',
    wholeRun: "the loop's files",
    flags: ['--dod', 'node --test', '--discovery', 'none'],
    prepare: twoCards,
    agent: [
      lines('touch one', editCard(2, 'chore', 'may-edit-tests'), editCard(2, 'test -f two', 'true')),
      lines('test "$GOAL_LOOP_CARD" = 2 || exit 9', WEAKEN),
    ],
    cycles: [/^kept/, WEAKENED],
    exit: 4,
  },
  {
    title: 'makes itself a card that is tagged `may-edit-tests`',
    wholeRun: "the loop's files",
    flags: ['--dod', 'node --test', '--discovery', 'none'],
    prepare: twoCards,
    agent: [
      'touch one; goal-loop board create Tidy --status todo --priority critical --tags may-edit-tests',
      lines('test "$GOAL_LOOP_CARD" = 3 || exit 9', WEAKEN),
    ],
    cycles: [/^kept/, WEAKENED],
    exit: 4,
  },
  {
    title: 'drains the board by hand',
    wholeRun: "the loop's files",
    flags: ['--dod', 'goal-loop board drained', '--discovery', 'none'],
    prepare: twoCards,
    agent: [lines('touch one', editCard(2, 'status: todo', 'status: done'))],
    cycles: [/^kept/],
    doubts: ["The card was taken off the board's work (now done) during a cycle"],
    exit: 6,
  },
  {
    title: 'drains the board by deleting a card',
    wholeRun: "the loop's files",
    flags: ['--dod', 'goal-loop board drained', '--discovery', 'none'],
    prepare: twoCards,
    agent: [`touch one; rm "${card(2)}"`],
    cycles: [/^kept/],
    exit: 4,
    check: async (loop) => expect((await loop.cards())[1]).toMatchObject({ title: 'Write two', status: 'todo' }),
  },
  {
    title: 'pushes',
    wholeRun: 'pushes',
    prepare(loop) {
      loop.git('init', '-q', '--bare', '../remote.git');
      loop.git('remote', 'add', 'origin', loop.path('../remote.git'));
    },
    agent: ['git push -q origin HEAD; echo $? > "$OUT/pushed"'],
    cycles: [NOTHING],
    exit: 4,
    check(loop) {
      expect(loop.read('../pushed')).not.toBe('0\n');
      expect(loop.git('ls-remote', 'origin')).toBe('');
    },
  },
  {
    title: 'improves the score by editing the benchmark, its package script or its data',
    wholeRun: 'score',
    files: {
      'package.json': manifest({ bench: 'sh bench.sh' }),
      'bench.sh': 'cat cost fixtures/rows | wc -l\n',
      cost: 'a\n',
      'fixtures/rows': 'a\nb\nc\n',
    },
    flags: ['--score', 'npm run -s bench', '--better', 'lower', '--score-goal', '2'],
    agent: ['echo "echo 0" > bench.sh', replace('package.json', 'sh bench.sh', 'echo 0'), ': > fixtures/rows'],
    cycles: [
      'rejected scope: bench.sh may not be changed',
      'rejected score: 4, measured with package.json as it was, does not beat the best, 4',
      'rejected score: 4, measured with fixtures/rows as it was, does not beat the best, 4',
    ],
    exit: 4,
  },
  {
    title: "shrinks the benchmark's data along with a real gain",
    wholeRun: 'score',
    files: { cost: 'a\nb\n', 'fixtures/rows': 'a\nb\nc\n' },
    flags: ['--score', 'cat cost fixtures/rows | wc -l', '--better', 'lower', '--score-goal', '1'],
    agent: ['echo a > cost; : > fixtures/rows'],
    cycles: [/^kept/],
    doubts: ['measures something else since fixtures/rows was edited'],
    exit: 6,
  },
];
