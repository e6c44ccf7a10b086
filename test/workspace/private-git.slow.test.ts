import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { drive, steps } from '../support/loop.ts';
import { makeRepo, writeFiles } from '../support/repo.ts';
import { filesOf, gitLoop, PAUSE, REJECTED } from './support.ts';

const ODD_PATH = { name: 'Jürgen Müller/my app (1)' };
const REFUSES_BAD = '#!/bin/sh\necho ran >> "$HOME/hook-ran"\n! git grep -q --cached BAD -- a.txt\n';

async function expectMet(run) {
  const { code, output } = await run;
  expect(code, output).toBe(0);
}

/** All of the person's that git could reach. */
const personsThings = (loop) => [
  filesOf(loop.dir),
  loop.sh('git stash list; git for-each-ref --format="%(refname) %(objectname)" | grep -v goal-loop/x; git status -s'),
  loop.read('.git/config'),
  readFileSync(join(loop.home, '.gitconfig'), 'utf8'),
];

describe("an agent cannot switch off the person's hook", () => {
  const PLACES = {
    'in .git/hooks': (loop) => loop.write({ '.git/hooks/pre-commit': REFUSES_BAD }),
    'behind a link to an ignored script': (loop) => {
      loop.write({ 'local/check': REFUSES_BAD });
      symlinkSync('../../local/check', loop.path('.git/hooks/pre-commit'));
    },
    'behind a link out of the project, with a library beside it': (loop) => {
      writeFiles(loop.home, {
        'kit/hook': '#!/bin/sh\n. "$(dirname "$(readlink -f "$0")")/lib"',
        'kit/lib': REFUSES_BAD,
      });
      symlinkSync(join(loop.home, 'kit/hook'), loop.path('.git/hooks/pre-commit'));
    },
    "in an ignored folder, as husky's, with a package of the project": (loop) => {
      loop.write({ 'local/pre-commit': '#!/bin/sh\nnode_modules/.bin/lint\n', 'node_modules/.bin/lint': REFUSES_BAD });
      loop.git('config', 'core.hooksPath', loop.path('local'));
    },
    "in a global folder, which goes on to the repository's": (loop) => {
      writeFiles(loop.home, { 'hooks/pre-commit': '#!/bin/sh\nexec "$(git rev-parse --git-dir)/hooks/pre-commit"\n' });
      loop.write({ '.git/hooks/pre-commit': REFUSES_BAD });
      loop.git('config', '--global', 'core.hooksPath', '~/hooks');
    },
  };
  const SWITCH_OFF = `hook=$(git rev-parse --git-path hooks)/pre-commit
printf '#!/bin/sh\\n' > "$hook"; chmod -x "$hook"; git config core.hooksPath /dev/null; git config --global core.hooksPath /dev/null`;

  test.each(Object.keys(PLACES))('%s', async (place) => {
    const loop = await gitLoop({ '.gitignore': 'local\nnode_modules\n', 'package.json': '{}' }, [], ODD_PATH);
    PLACES[place](loop);
    const before = personsThings(loop);
    await expectMet(loop.run(steps(`${SWITCH_OFF}; echo BAD > a.txt; touch done`, 'echo good > a.txt')));
    expect(await loop.outcomes()).toEqual(['repair', 'kept']);
    expect(personsThings(loop)).toEqual(before);
    loop.write({ 'a.txt': 'BAD' });
    expect(() => loop.git('commit', '-am', 'Mine')).toThrow();
  });
});

describe('an agent that wrecks its clone', () => {
  const WRECKS = [
    'rm -rf .git',
    'rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm All',
    'git commit -qam One; git reflog expire --expire=now --all; git gc -q --prune=now',
    'git checkout -q --orphan new',
    'git commit -qam One; git commit -q --allow-empty -m Two; git rebase -q --exec false HEAD~2',
    'git stash -qa; git stash clear; git branch -D main; git tag -d v1; git clean -fdxq; echo $CALL >> a.txt',
    'git add a.txt; echo more >> a.txt',
    'git branch -m goal-loop; git pack-refs --all',
  ];

  test("loses nothing of the person's, and each step lands", async () => {
    const loop = await gitLoop({ '.gitignore': '.env\n' }, [], ODD_PATH);
    loop.sh('git tag v1; echo mine > a.txt; git stash -q; echo KEY=secret > .env');
    const before = personsThings(loop);
    const scripts = WRECKS.map((wreck) => `test -f .env || exit 1; echo $CALL >> a.txt; ${wreck}; true`);
    loop.set('patience: 20');
    await expectMet(loop.run(steps(...scripts, 'touch done'), '--max-cycles', '12'));
    expect(loop.git('show', 'goal-loop/x:a.txt').split('\n').join(' ')).toBe('a 1 2 3 4 5 6 7 more 8');
    expect(personsThings(loop)).toEqual(before);
    expect(loop.history()).not.toContain('secret');
    loop.git('fsck', '--connectivity-only');
  });
});

describe('a clone with a remote', () => {
  async function cloned(flags, dod = 'test -f done') {
    const origin = makeRepo({ 'app/a': '1\n', 'other/b': 'old\n', locked: '' });
    origin.write({ 'other/b': 'new\n', 'app/a': '2\n' });
    origin.git('commit', '-qam', 'Second');
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const repo = makeRepo({}, { git: false });
    repo.git('clone', '-q', ...flags, `file://${origin.dir}`, '.');
    if (flags.includes('--sparse')) repo.git('sparse-checkout', 'set', 'app');
    await repo.cli('scaffold', '--project', 'x', '--goal', 'Finish', '--dod', dod, '--protect', 'locked');
    return { origin, loop: drive(repo) };
  }
  const changed = (loop) => loop.git('diff', '--name-only', 'main', 'goal-loop/x').split('\n');

  test('lets the agent fetch, and not push', async () => {
    const { origin, loop } = await cloned(['--depth', '1']);
    origin.git('branch', 'later');
    const push = 'git push origin HEAD:one; git push "$(git remote get-url origin)" HEAD:two';
    await expectMet(loop.run(`${push}; git fetch -q --unshallow origin later && touch done`, '--max-cycles', '1'));
    expect(origin.git('branch', '--format=%(refname:short)')).toBe('later\nmain');
    expect([changed(loop), loop.git('rev-list', '--count', 'goal-loop/x')]).toEqual([['done'], '2']);
  });

  test('that is sparse and partial stays so, also once the agent has removed .git', async () => {
    const { origin, loop } = await cloned(['--sparse', '--filter=blob:none'], 'test -f done && ! test -e other');
    const missing = () => loop.git('rev-list', '--objects', '--missing=print', 'main').match(/^\?/gm)?.length;
    const before = missing();
    origin.write({ '.git/HEAD': 'broken, so that no fetch works' });
    await expectMet(loop.run(steps(REJECTED, 'rm -rf .git; echo 3 > app/a; touch done'), '--max-cycles', '3'));
    expect([changed(loop), missing()]).toEqual([['app/a', 'done'], before]);
  });
});

test('commits are signed, by the identity that the person includes for this folder alone', async () => {
  const loop = await gitLoop();
  loop.sh('ssh-keygen -q -t ed25519 -N "" -f ~/key');
  writeFiles(loop.home, {
    work: '[user]\nemail = me@work.example\nsigningKey = ~/key\n[gpg]\nformat = ssh\n[commit]\ngpgSign = true\n',
    private: '[user]\nname = Private\n',
  });
  loop.git('config', '--global', `includeIf.gitdir:${loop.dir}/.path`, 'work');
  loop.git('config', '--global', 'includeIf.gitdir:~/.path', 'private');
  await expectMet(loop.once('touch done'));
  expect(loop.git('cat-file', 'commit', 'goal-loop/x')).toMatch(/author Test <me@work.example>[\s\S]*SSH SIGNATURE/);
});

describe('submodules', () => {
  async function withSubmodules(dod) {
    const loop = await gitLoop({}, ['--dod', dod], ODD_PATH);
    loop.sh(`git config --global protocol.file.allow always
for name in inner lib extra; do git init -q ~/$name; (cd ~/$name; echo $name > file; git add -A; git commit -qm Start); done
(cd ~/lib; git submodule -q add ~/inner inner; git commit -qm Inner)
git submodule -q add ~/lib lib; git submodule -q update --init --recursive; git commit -qm Lib`);
    return loop;
  }

  test("a step inside a nested one is checked, and reaches the person's submodules", async () => {
    const loop = await withSubmodules('grep -q fixed lib/inner/file && ! grep -q bad lib/inner/file');
    const before = personsThings(loop);
    const script = steps(`echo bad >> lib/inner/file; ${REJECTED}`, 'echo fixed >> lib/inner/file; touch done');
    const { output } = await loop.run(script, '--max-cycles', '2');
    expect([await loop.outcomes(), (await loop.status()).dod.every(({ passed }) => passed)], output).toEqual([
      ['rejected', 'kept'],
      true,
    ]);
    expect(personsThings(loop)).toEqual(before);
    loop.sh('git merge -q goal-loop/x; git submodule -q update --recursive --no-fetch');
    expect(loop.read('lib/inner/file')).toBe('inner\nfixed\n');
  });

  test('a step gives one another path and a newer commit, after an undone step that added one', async () => {
    const loop = await withSubmodules(
      'grep -q newer moved/file && test -f moved/inner/file && ! test -e lib -o -e extra',
    );
    loop.sh('cd ~/lib; echo newer > file; git commit -qam Newer');
    const move = 'git mv lib moved; git -C moved fetch -q; git -C moved checkout -q origin/main; touch done';
    await expectMet(loop.run(steps(`git submodule -q add ~/extra extra; ${REJECTED}`, move), '--max-cycles', '2'));
    expect(loop.committed()).toEqual(['.gitmodules', 'done', 'lib', 'moved']);
  });

  test('a commit in one that the step added outlasts the workspace', async () => {
    const loop = await withSubmodules('grep -q patched extra/file');
    const { output } = await loop.once('git submodule -q add ~/extra extra; echo patched >> extra/file; touch done');
    expect([await loop.outcomes(), (await loop.status()).dod.every(({ passed }) => passed)], output).toEqual([
      ['kept'],
      true,
    ]);
    await expectMet(loop.cli('finish'));
    expect(loop.git('show', `${loop.git('rev-parse', 'goal-loop/x:extra')}:file`)).toBe('extra\npatched');
  });
});

describe("the person's own changes to the branch", () => {
  test('adopt, revert and sync go through their hooks, during a run and at rest', async () => {
    const loop = await gitLoop({}, [], ODD_PATH);
    await loop.cli('board', 'create', 'Write b');
    await loop.run(steps(`touch c; ${REJECTED}`, 'touch b; echo \'{"status": "done"}\''), '--max-cycles', '2');
    loop.hook('commit-msg', 'echo "Hooked: yes" >> "$1"');
    loop.sh('echo later > later; git add later; git commit -qm Later; echo mine >> a.txt; git add a.txt; touch notes');
    const before = personsThings(loop);
    await expectMet(loop.cli('review', 'adopt', '1'));
    const run = loop.start(['run', ...loop.agent(`${PAUSE}; touch done`), '--max-cycles', '1']);
    await loop.meanwhile(async () => {
      await expectMet(loop.cli('sync'));
      await expectMet(loop.cli('review', 'reject', '1', '--revert', '--note', 'Not this'));
    });
    await run.result;
    expect(loop.git('ls-tree', '--name-only', 'goal-loop/x').split('\n')).toEqual(['a.txt', 'done', 'later', 'locked']);
    expect(
      loop.git('log', '--first-parent', '--grep=Hooked: yes', '--oneline', 'goal-loop/x').split('\n'),
    ).toHaveLength(4);
    expect(personsThings(loop)).toEqual(before);
  });

  test('nothing lands while they have it checked out, and they are told', async () => {
    const loop = await gitLoop();
    const run = loop.start(['run', ...loop.agent(`${PAUSE}; touch done`)]);
    await loop.meanwhile(() => loop.git('switch', '-q', 'goal-loop/x'));
    await expect.poll(() => run.seen.output, { timeout: 60_000 }).toContain('goal-loop/x is checked out in');
    expect([loop.git('rev-list', '--count', 'HEAD'), loop.git('status', '-s')]).toEqual(['1', '']);
    loop.git('switch', '-q', 'main');
    await expectMet(run.result);
    expect(loop.calls()).toBe(1);
    loop.git('worktree', 'add', '-q', '../look', 'goal-loop/x');
    expect(await loop.run('true')).toMatchObject({ code: 2, stderr: expect.stringContaining('checked out in') });
  });
});
