import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statProcess } from '../../src/system/process-id.ts';
import { makeLoop } from '../support/loop.ts';
import { npmRunner } from './installed.ts';

function postgresPrograms() {
  const home = '/usr/lib/postgresql';
  if (!existsSync(home)) throw new Error('PostgreSQL is missing. On Debian or Ubuntu, run: . .ci/install-services');
  return join(home, readdirSync(home).at(-1), 'bin');
}

// PostgreSQL refuses to run as root, and so is shown another number for the same user.
const AS_USER = process.getuid?.() === 0 ? 'unshare --map-user=1000' : '';
const PSQL = 'psql -h 127.0.0.1 -p $((GOAL_LOOP_PORT + 1)) -U app -v ON_ERROR_STOP=1 -At postgres';
const GET = 'curl -sf http://localhost:$GOAL_LOOP_PORT';
const APP = {
  '.gitignore': 'node_modules\n.pg\n',
  'index.html': '<h1>Shop</h1>\n',
  'schema/0.sql': 'create table parts (name text);\n',
  'db.sh': `set -e
rm -rf .pg
${AS_USER} initdb -A trust -U app --no-sync .pg
${AS_USER} pg_ctl -D .pg -w -o "-p $((GOAL_LOOP_PORT + 1)) -k '' -F" start
head -1 .pg/postmaster.pid >> "$OUT/pids"
cat schema/*.sql | ${PSQL}
`,
  'cards.txt': 'First part\nSecond part\n',
};
const SERVICES = [
  { start: 'sh db.sh', ready: `${PSQL} -c 'table parts'` },
  { start: 'echo $$ >> "$OUT/pids"; exec node_modules/.bin/vite --port $GOAL_LOOP_PORT --strictPort', ready: GET },
];
const has = (part) => `${GET}/part${part}.js | grep -q Part && ${PSQL} -c 'table parts' | grep -qx ${part}`;
const ADD_PART = `echo 'document.title = "Part";' > part$GOAL_LOOP_CARD.js
echo "insert into parts values ('$GOAL_LOOP_CARD');" > schema/$GOAL_LOOP_CARD.sql
${GET}/part$GOAL_LOOP_CARD.js | grep -q Part && ${PSQL} -c 'table parts' && echo $GOAL_LOOP_PORT >> "$OUT/ports"`;

async function shop(dod, ...flags) {
  const loop = await makeLoop(APP, ['--dod', dod, ...flags]);
  const out = join(loop.outside, 'out');
  Object.assign(loop.env, { PATH: `${loop.env.PATH}:${postgresPrograms()}`, OUT: out });
  loop.write({ '../out/pids': '', '../out/ports': '' });
  execFileSync('cp', ['-a', npmRunner('vite', '6.4.6'), loop.dir]);
  loop.set(`services: ${JSON.stringify(SERVICES)}`);
  const lines = (name) => readFileSync(join(out, name), 'utf8').split('\n').filter(Boolean);
  return { ...loop, out, lines };
}

test('two workers each have their own PostgreSQL and Vite, from the commit in hand', { timeout: 400_000 }, async () => {
  const loop = await shop(`${has(1)} && ${has(2)}`, '--seed-backlog', 'cards.txt');
  const bothAtWork = 'until [ $(wc -l < "$OUT/ports") -ge 2 ]; do sleep 0.1; done';
  const agent = `cat >/dev/null; ${ADD_PART}; ${bothAtWork}`;
  const { code, output } = await loop.cli('run', '--agent-cmd', agent, '--workers', '2', '--max-cycles', '2');
  expect(code, output).toBe(0);
  expect(new Set(loop.lines('ports')).size).toBe(2);
  expect(loop.lines('pids').map(Number).filter(statProcess)).toEqual([]);
  expect([loop.git('status', '--short'), loop.has('.pg')]).toEqual(['', false]);
});

test('in the sandbox, the checks and the agent reach them', { timeout: 400_000 }, async () => {
  const loop = await shop(has(1), '--seed-backlog', 'cards.txt');
  loop.set(`sandbox: {write: ["${loop.out}"]}`);
  const { code, output } = await loop.cli('run', '--agent-cmd', `cat >/dev/null; ${ADD_PART}`, '--max-cycles', '1');
  expect([code, loop.lines('ports').length], output).toEqual([0, 1]);
  expect(output).not.toContain('sandbox blocked');
});
