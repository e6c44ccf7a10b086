import { makeLoop, says, steps } from '../support/loop.ts';

/* Finished runs that the terminal's tests and the page's both look at. */

const DRAINED = ['--dod', 'goal-loop board drained'];

async function addCards(repo, cards) {
  for (const [title, verify] of cards)
    await repo.cli('board', 'create', title, '--status', 'todo', ...(verify ? ['--verify', verify] : []));
}

/** Card 1 adds, moves and deletes a file, and changes line 2 of src/app.js. Card 2 takes out line 20 and adds one. */
export async function reshapedRun() {
  const app = Array.from({ length: 30 }, (_, index) => `step(${index + 1});\n`).join('');
  const repo = await makeLoop({ 'src/app.js': app, 'old.txt': 'moved\n', 'gone.txt': 'unwanted\n' }, DRAINED);
  await addCards(repo, [
    ['Move old.txt and delete gone.txt', 'test -f src/lib/new.js'],
    ['Finish the steps', 'grep -q finish src/app.js'],
  ]);
  const first =
    "mkdir src/lib; echo 'fresh();' > src/lib/new.js; mv old.txt moved.txt; rm gone.txt; sed -i '2s/step/begin/' src/app.js";
  await repo.run(steps(first, "sed -i 20d src/app.js; echo 'finish();' >> src/app.js"));
  return repo;
}

const FINDING = { title: 'The token is never checked', body: 'Anyone gets in.', file: './src/auth.js', line: 2 };

/** Three proven cards, of which 1 and 2 change src/auth.js. The reviewer objects to card 2's line, and the agent declines: card 4. */
export async function contestedRun() {
  const repo = await makeLoop({ 'src/auth.js': 'start();\n' }, DRAINED);
  await addCards(repo, [
    ['Log each visit', 'grep -q visit src/auth.js'],
    ['Let users in', 'grep -q admit src/auth.js'],
    ['Write the help', 'test -f help.txt'],
  ]);
  const reply = (findings) => `echo '${JSON.stringify({ findings })}'`;
  repo.write({ '../review.sh': `if grep -q checkToken src/auth.js; then ${reply([])}; else ${reply([FINDING])}; fi` });
  const reviewer = ['--reviewer-cmd', `sh ${repo.outside}/review.sh`];
  const work = ["echo 'visit();' >> src/auth.js", "sed -i '1a admit(anyone);' src/auth.js", 'echo help > help.txt'];
  const result = await repo.run(steps(...work, says({ summary: 'It is fine as it is' })), ...reviewer);
  return { ...repo, result, fix: () => repo.run("echo 'checkToken();' >> src/auth.js", ...reviewer) };
}

const testOf = (name, call, value) =>
  `printf '%s\\n' "import assert from 'node:assert';" "import test from 'node:test';" "import { ${name} } from './${name}.js';" "test('${name} works', () => assert.equal(${call}, ${value}));" > ${name}.test.js`;

/** Card 2's code calls card 1's, in other files, and card 3 stands alone. Each has a test of its own. */
export async function dependentRun() {
  const repo = await makeLoop({ 'package.json': '{ "type": "module" }\n' }, [...DRAINED, '--tests', 'node --test']);
  await addCards(repo, [['Add tax'], ['Add the total'], ['Add halves']]);
  await repo.run(
    steps(
      `echo 'export const tax = (n) => n / 10;' > tax.js; ${testOf('tax', 'tax(50)', 5)}`,
      `printf '%s\\n' "import { tax } from './tax.js';" 'export const total = (n) => n + tax(n);' > total.js; ${testOf('total', 'total(50)', 55)}`,
      `echo 'export const half = (n) => n / 2;' > half.js; ${testOf('half', 'half(50)', 25)}`,
    ),
  );
  return repo;
}
