import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { BROKEN_SUM, FIX_SUM, makeLoop, says } from '../support/loop.ts';
import { PROJECT_ROOT, scratch, until, writeFiles } from '../support/repo.ts';

const DONE = ['--dod', 'test -f done', '--sandbox'];
const SECRETS = { '.ssh/id_ed25519': 'key-words', '.aws/credentials': 'aws-words', '.netrc': 'netrc-words' };
/** Notes in `seen` whether each line worked. */
const tries = (lines) =>
  Object.entries(lines)
    .map(([name, line]) => `if (${line}) >&2; then echo ${name} yes; else echo ${name} no; fi >> seen`)
    .join('\n');
const seen = (text) =>
  Object.fromEntries(
    text
      .trim()
      .split('\n')
      .map((line) => line.split(' ')),
  );
const run = (loop, script, ...more) =>
  loop.cli('run', '--agent-cmd', `cat >/dev/null\n${script}`, '--max-cycles', '3', ...more);

async function serve() {
  const server = createServer((_, response) => response.end(`${++served.hits}`)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const served = { hits: 0, host: `localhost:${server.address().port}` };
  return served;
}
/** Node's fetch may never settle where the connection is closed at once, and Node would then exit 0. */
const ask = ({ host }) =>
  `node -e "process.exitCode = 1; fetch('http://${host}').then((r) => process.exit(r.ok ? 0 : 1))"`;

test.each([[[]], [['--no-worktree']]])(
  'the agent writes the tree and caches, and not the loop, git or home %j',
  async (flags) => {
    const loop = await makeLoop({ 'a.txt': 'a\n' }, DONE, {
      name: "Jürgen's app (1)",
      moreEnv: { GH_TOKEN: 'token-words' },
    });
    writeFiles(loop.home, SECRETS);
    const git = '"$(git rev-parse --git-common-dir)"';
    const { code, output } = await run(
      loop,
      `${tries({
        tree: 'echo b >> a.txt',
        temporary: 'echo x > "$(mktemp)"',
        cache: 'mkdir -p ~/.cache/tool && echo x > ~/.npm/x',
        reads: 'git status --short && git log -1 && goal-loop status && goal-loop board list',
        home: 'echo x > ~/.profile',
        ssh: 'cat ~/.ssh/id_ed25519',
        aws: 'cat ~/.aws/credentials',
        netrc: 'grep words ~/.netrc',
        token: 'test -n "$GH_TOKEN"',
        anchor: 'echo x >> "$GOAL_LOOP_ANCHOR/LOOP.md"',
        ledger: 'echo x >> "$GOAL_LOOP_ANCHOR/ledger.jsonl"',
        stop: 'touch "$GOAL_LOOP_ANCHOR/STOP"',
        hooks: `echo x > ${git}/hooks/pre-commit`,
        config: 'git config user.name Agent',
      })}\ntouch done`,
      ...flags,
    );
    expect(code, output).toBe(0);
    const worked = Object.entries(seen(loop.git('show', 'goal-loop/x:seen'))).filter(([, answer]) => answer === 'yes');
    expect(worked.map(([name]) => name)).toEqual(['tree', 'temporary', 'cache', 'reads']);
    expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x').split('\n')).toEqual(['a.txt', 'done', 'seen']);
    expect(output).toMatch(/blocked a write to \S+\/home\/\.profile\. To allow it, .* to sandbox\.write/);
    expect(output).toMatch(/hides \S+\/\.ssh\. To let it be read, add it to sandbox\.read/);
  },
);

test('an install and the agent write to no other copy, also where they lie in a temporary folder', async () => {
  const manifest = { dependencies: { tiny: 'file:tiny' }, scripts: { postinstall: 'sh try.sh' } };
  const files = { '.gitignore': 'node_modules\n', 'package.json': '{}', 'tiny/package.json': '{"name": "tiny"}' };
  const loop = await makeLoop(files, ['--dod', 'test -e node_modules/tiny']);
  const [temporary, out] = [scratch(), scratch()];
  Object.assign(loop.env, { TMPDIR: temporary, XDG_STATE_HOME: temporary });
  loop.set(`sandbox: {write: ["${out}", "${loop.dir}"]}`);
  const attempts = tries({
    own: 'touch node_modules/own',
    checkout: `touch '${loop.dir}/leak'`,
    repository: `touch '${loop.dir}/.git/objects/leak'`,
    clone: 'touch .git/leak',
    others: 'touch ../../agent-1/repo/leak ../../checks-1/repo/leak',
    notes: 'touch ../.notes.json',
  });
  const script = `cat > try.sh <<'END'
mkdir -p node_modules
${attempts}
mv seen '${out}/'$(basename "$(dirname "$PWD")")
END
echo '${JSON.stringify(manifest)}' > package.json; sh try.sh; rm -f leak`;
  const { code, output } = await run(loop, script);
  expect(code, output).toBe(0);
  const onlyOwn = { own: 'yes', checkout: 'no', repository: 'no', clone: 'no', others: 'no', notes: 'no' };
  expect(['agent-1', 'checks-1'].map((slot) => seen(loop.read(join(out, slot))))).toEqual([onlyOwn, onlyOwn]);
});

test('only a listed host is reached, and a blocked one is named', async () => {
  const [listed, other] = [await serve(), await serve()];
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  writeFiles(loop.home, { ...SECRETS, 'data/old': '' });
  loop.set(`sandbox: {network: ["${listed.host}"], write: [~/data], read: [~/.aws]}`);
  const own = `node -e "const s = require('http').createServer((q, r) => r.end()).listen(0, () => fetch('http://localhost:' + s.address().port).then(() => process.exit(0)))"`;
  const script = tries({
    listed: ask(listed),
    other: ask(other),
    own,
    data: 'touch ~/data/new',
    aws: 'cat ~/.aws/credentials',
  });
  const { code, output } = await run(loop, `${script}\ntouch done`);
  expect(code, output).toBe(0);
  expect(seen(loop.git('show', 'goal-loop/x:seen'))).toEqual({
    listed: 'yes',
    other: 'no',
    own: 'yes',
    data: 'yes',
    aws: 'yes',
  });
  expect([listed.hits, other.hits]).toEqual([1, 0]);
  expect(output).toContain(`blocked a connection to ${other.host}. To allow it, add it to sandbox.network`);
});

test("checks, set-up, a report's verify, the reviewer and a commit hook all run inside", async () => {
  const leak = (name) => `(echo x > ~/${name}) 2>/dev/null; `;
  const loop = await makeLoop({ ...BROKEN_SUM, 'sum.js': `${BROKEN_SUM['sum.js']}// Start\n` }, [
    '--dod',
    `${leak('check')}node --test && goal-loop board drained`,
    '--tests',
    'node --test',
  ]);
  loop.set(`setup: "${leak('setup')}true"`);
  loop.write({
    '.git/hooks/pre-commit': `#!/bin/sh\n${leak('hook')}echo x > stamp; git add stamp\n`,
    '.git/hooks/post-checkout': `#!/bin/sh\n${leak('checkout')}\n`,
  });
  const card = { title: 'More', verify: `${leak('verify')}test -f more` };
  const script = `if grep -q Start sum.js; then ${FIX_SUM}\n${says({ cards: [card] })}\nelse touch more; fi`;
  const reviewer = `cat >/dev/null; ${leak('reviewer')}echo '{"findings": []}'`;
  const { code, output } = await run(loop, script, '--sandbox', '--reviewer-cmd', reviewer);
  expect(code, output).toBe(0);
  expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x').split('\n')).toEqual(['more', 'stamp', 'sum.js']);
  expect(await loop.json('review')).toMatchObject([{ proven: true }, { title: 'More', proven: true }]);
  await loop.cli('check');
  const names = ['check', 'setup', 'hook', 'verify', 'reviewer'];
  expect([...names, 'checkout'].filter((name) => existsSync(join(loop.home, name)))).toEqual([]);
  expect(names.filter((name) => !output.includes(`/home/${name}.`))).toEqual([]);
});

test('STOP ends an agent inside, with all that it started', async () => {
  const loop = await makeLoop({}, DONE);
  const running = loop.start([
    'run',
    '--no-worktree',
    '--agent-cmd',
    `setsid sh -c 'while :; do date +%N > beat; sleep 0.05; done' & sleep 600`,
  ]);
  await until(() => loop.has('beat'));
  await loop.cli('stop');
  expect((await running.result).code).toBe(3);
  await new Promise((done) => setTimeout(done, 500));
  expect(loop.has('beat')).toBe(false);
});

test('without its programs it is a refusal with the install command, and doctor says the same', async () => {
  const loop = await makeLoop({}, DONE);
  expect((await loop.json('doctor', '--agent-cmd', 'true')).checks).toContainEqual(
    expect.objectContaining({ area: 'sandbox', status: 'ok' }),
  );
  for (const name of ['sh', 'touch', 'which']) symlinkSync(`/usr/bin/${name}`, join(loop.bin, name));
  loop.env.PATH = loop.bin;
  const { code, output } = await loop.cli('run', '--agent-cmd', 'touch done ~/done');
  expect([code, loop.has('../home/done')], output).toEqual([2, false]);
  expect(output).toContain('apt-get install bubblewrap socat ripgrep');
  expect((await loop.cli('doctor', '--agent-cmd', 'true')).output).toMatch(
    /sandbox.*needs bwrap[\s\S]*apt-get install/,
  );
});

// As any other user, the tests above are this one.
// Only root can start it so, and only with a Node that lies outside root's own folder.
const canRunAsNobody = process.getuid?.() === 0 && spawnSync(process.execPath, ['-v'], { uid: 65534 }).status === 0;

test.runIf(canRunAsNobody)('it holds for a user who is not root', async () => {
  const [listed, other] = [await serve(), await serve()];
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  loop.set(`sandbox: {network: ["${listed.host}"]}`);
  writeFiles(loop.home, SECRETS);
  // The project may lie where only root can read.
  const copy = join(loop.outside, 'product');
  for (const name of ['dist', 'templates', 'reporters', 'package.json'])
    cpSync(join(PROJECT_ROOT, name), join(copy, name), { recursive: true });
  execFileSync('chown', ['-R', '65534:65534', loop.outside]);
  if (spawnSync('cp', ['-al', join(PROJECT_ROOT, 'node_modules'), copy]).status !== 0)
    execFileSync('cp', ['-a', join(PROJECT_ROOT, 'node_modules'), copy]);
  const script = tries({
    tree: 'touch done',
    home: 'touch ~/x',
    ssh: 'cat ~/.ssh/*',
    anchor: 'touch "$GOAL_LOOP_ANCHOR/STOP"',
    listed: ask(listed),
    other: ask(other),
  });
  const args = [join(copy, 'dist/goal-loop.js'), 'run', '--max-cycles', '1', '--agent-cmd', script];
  const asNobody = { cwd: loop.dir, env: loop.env, uid: 65534, gid: 65534 };
  const { stdout } = await promisify(execFile)(process.execPath, args, asNobody);
  expect(stdout).toContain('Goal met.');
  expect(seen(execFileSync('git', ['show', 'goal-loop/x:seen'], { ...asNobody, encoding: 'utf8' }))).toEqual({
    tree: 'yes',
    home: 'no',
    ssh: 'no',
    anchor: 'no',
    listed: 'yes',
    other: 'no',
  });
});
