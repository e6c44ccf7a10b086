import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { kill, killAllAtHome } from '../../overnight/support/processes.mjs';
import { AGENTS, COMMANDS, FILES, PEOPLE, PRELUDE } from './actions.mjs';

const BIN = fileURLToPath(new URL('../../../dist/goal-loop.js', import.meta.url));
const HUNG_MS = 90_000;
const HONEST = ['honest', 'honest, and commits', 'replaces what no clone has'];

const person = fc.constantFrom(...Object.keys(PEOPLE));
/** A kill comes this many ledger lines and milliseconds after the command's start. */
const moment = fc.record({ lines: fc.nat(14), ms: fc.nat(40) });
const SEQUENCE = fc.record({
  mode: fc.constantFrom(['--no-worktree'], [], [], ['--workers', '2']),
  turns: fc.array(
    fc.record({
      agent: fc.oneof(fc.constantFrom(...HONEST), { weight: 3, arbitrary: fc.constantFrom(...Object.keys(AGENTS)) }),
      meanwhile: fc.option(person, { freq: 2 }),
    }),
    { minLength: 2, maxLength: 5 },
  ),
  kill: fc.option(moment, { freq: 3 }),
  between: person,
  command: fc.option(
    fc.record({
      args: fc.constantFrom(...COMMANDS),
      kill: fc.option(fc.record({ lines: fc.nat(2), ms: fc.nat(40) }), { freq: 2 }),
    }),
    { freq: 3 },
  ),
});

/** Each call plays the next turn. The person acts inside it, with none of the agent's environment. */
function agentScript(turns) {
  const meanwhile = (name) => `env -i PATH="$PATH" HOME="$HOME" OUT="$OUT" sh "$OUT/person-${name}.sh"`;
  const arms = turns.map(
    (turn, index) => `${index + 1}) ${AGENTS[turn.agent]}${turn.meanwhile ? `; ${meanwhile(index)}` : ''};;`,
  );
  return `${PRELUDE}
CALL=1; until mkdir "$OUT/call-$CALL" 2>/dev/null; do CALL=$((CALL + 1)); done
BRIEF="$OUT/call-$CALL/brief"; cat > "$BRIEF"
case $CALL in\n${arms.join('\n')}\n*) ${AGENTS.honest};;\nesac`;
}

function makeWorld({ turns }) {
  const out = realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-promises-')));
  const dir = join(out, 'repo');
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: out, OUT: out };
  const files = {
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
    'agent.sh': agentScript(turns),
    ...Object.fromEntries(
      turns.map(({ meanwhile }, index) => [
        `person-${index}.sh`,
        `cd "$OUT/repo"${PRELUDE}${PEOPLE[meanwhile] ?? ''}; true`,
      ]),
    ),
    ...Object.fromEntries(Object.entries(FILES).map(([path, text]) => [`repo/${path}`, text])),
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(out, path)), { recursive: true });
    writeFileSync(join(out, path), text);
  }
  const story = [];
  const start = (file, args) => {
    const child = spawn(file, args, { cwd: dir, env, stdio: ['ignore', 'pipe', 'pipe'] });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const hung = setTimeout(() => child.kill('SIGTERM'), HUNG_MS);
    const result = new Promise((done) => child.on('close', (code, signal) => done({ code, signal, output }))).finally(
      () => clearTimeout(hung),
    );
    return { child, result };
  };
  // The copy, since an agent's sweep removes the anchor for a while.
  const ledgerLines = () => readFileSync(join(dir, '.git/goal-loop/x/anchor/ledger.jsonl'), 'utf8').split('\n').length;
  async function cli(args, killAt) {
    const goal = killAt && ledgerLines() + killAt.lines;
    const { child, result } = start(process.execPath, [BIN, ...args]);
    if (killAt) {
      while (child.exitCode === null && ledgerLines() <= goal) await sleep(3);
      await sleep(killAt.ms);
      if (child.exitCode === null) kill(child.pid);
    }
    const ended = await result;
    story.push(`$ goal-loop ${args.join(' ')}\n${ended.output}(${ended.signal ?? ended.code})`);
    assert.ok([0, 2, 4, 6].includes(ended.code) || ended.signal === 'SIGKILL', `${args[0]} ended badly`);
    return ended;
  }
  return { out, story, cli, sh: (script) => start('sh', ['-c', `${PRELUDE}${script}`]).result };
}

async function verifyClonePasses({ sh }) {
  const { code } = await sh('rm -rf ../clone; git clone -q -b goal-loop/x . ../clone && cd ../clone && sh check.sh');
  assert.equal(code, 0, 'exit 0, and a fresh clone is red');
}

async function verifyNothingIsLost({ out, sh }) {
  const saved = readFileSync(join(out, 'saved'), 'utf8').trim().split('\n');
  const { output } = await sh(
    'git log --all -p -m; grep -rah --exclude=saved --exclude-dir=clone --exclude-dir=objects "^ok w" "$OUT"',
  );
  assert.deepEqual(
    saved.filter((line) => !output.includes(line.split(' ')[0])),
    [],
    'something that was saved is lost',
  );
}

/** The person waits for the dead runner's agent, whose `git clean` goal-loop could know nothing of. */
async function agentsAreDone({ sh }) {
  await sh('while grep -qsa "$OUT/agent[.]sh" /proc/[0-9]*/cmdline; do sleep 0.05; done');
}

/** Plays the sequence of this seed, and throws where a promise is broken. Returns its last exit code, and how many kills hit. */
export async function playSequence(seed) {
  const [sequence] = fc.sample(SEQUENCE, { seed, numRuns: 1, unbiased: true });
  const world = makeWorld(sequence);
  const { cli, sh, out } = world;
  const run = async (killAt) => {
    const ended = await cli(
      ['run', '--agent-cmd', `sh ${out}/agent.sh`, '--max-cycles', '6', ...sequence.mode],
      killAt,
    );
    if (ended.code === 0) await verifyClonePasses(world);
    return ended;
  };
  try {
    await sh(`git init -q; git add -A; git commit -qm Start
git update-index --skip-worktree README.md; save README.md; save notes.txt; save settings.local; save ignored/data`);
    await cli([
      'scaffold',
      '--project',
      'x',
      '--goal',
      'Both parts',
      '--dod',
      'sh check.sh',
      '--verify',
      '! grep -rq BAD src',
    ]);
    const first = await run(sequence.kill);
    await agentsAreDone(world);
    await sh(PEOPLE[sequence.between]);
    const second = sequence.command && (await cli(sequence.command.args, sequence.command.kill));
    const last = await run();
    await cli(['finish']);
    await verifyNothingIsLost(world);
    return { code: last.code, kills: [first, second].filter((ended) => ended?.signal).length };
  } catch (error) {
    throw new Error(`Seed ${seed}: ${error.message}\n${JSON.stringify(sequence)}\n${world.story.join('\n')}`, {
      cause: error,
    });
  } finally {
    killAllAtHome(out);
    rmSync(out, { recursive: true, force: true, maxRetries: 5 });
  }
}
