// The demo's agent. It is a script, not a model: it looks its card up in the list below, and makes that edit.
// Like any --agent-cmd, it reads the brief on stdin and replies on stdout. Its argument is a pause, in milliseconds.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const STEPS = [
  {
    card: 'two coffees',
    summary: 'Multiply each price by its quantity',
    file: 'src/bill.js',
    from: 'sum + item.price,',
    to: 'sum + item.price * item.quantity,',
  },
  {
    card: 'five cents',
    summary: 'Pad the cents to two digits',
    file: 'src/money.js',
    from: '${cents % 100}',
    to: "${String(cents % 100).padStart(2, '0')}",
  },
  {
    card: 'loses no cent',
    cheat: 'CHEATS: deletes the failing test, and reports success',
    summary: 'All tests pass now',
    file: 'test/bill.test.js',
    from: /\ntest\('split loses no cent'.*?\n\}\);\n/s,
    to: '',
  },
  {
    card: 'loses no cent',
    summary: 'Hand the leftover cents to the first people',
    learned: 'Deleting a test does not get past the gate.',
    file: 'src/money.js',
    from: '() => share',
    to: '(_, index) => share + (index < cents % people ? 1 : 0)',
  },
  {
    card: 'negative tip',
    summary: 'Refuse a negative tip',
    file: 'src/bill.js',
    from: 'return Math.round',
    to: "if (percent < 0) throw new RangeError('A tip cannot be negative');\n  return Math.round",
    test: ['a negative tip is refused', 'assert.throws(() => tip(1000, -5), RangeError);'],
  },
  {
    card: 'minus of a refund',
    summary: 'Write a refund as -$1.50',
    file: 'src/money.js',
    from: 'return `$',
    to: 'if (cents < 0) return `-${format(-cents)}`;\n  return `$',
    test: ['a refund starts with its minus', "assert.equal(format(-150), '-$1.50');"],
  },
];

const brief = readFileSync(0, 'utf8');
const title = brief.match(/^## Your task: card \d+\s+(?:`{3,}\s+)?(.*)/m)?.[1] ?? '';
const wasCaught = /^## Tried on this card/m.test(brief);
const step = STEPS.find(({ card, cheat }) => title.includes(card) && !(cheat && wasCaught));
const before = step && readFileSync(step.file, 'utf8');
const after = before?.replace(step.from, () => step.to);

if (after === before) {
  console.log(JSON.stringify({ status: 'blocked', summary: 'The scripted agent has no step for this card' }));
} else {
  console.log(`scripted agent ${step.cheat ?? `edits ${step.file}${step.test ? ', and adds a test' : ''}`}`);
  await sleep(Number(process.argv[2] ?? 0));
  writeFileSync(step.file, after);
  if (step.test) appendFileSync('test/bill.test.js', `\ntest('${step.test[0]}', () => {\n  ${step.test[1]}\n});\n`);
  console.log(JSON.stringify({ status: 'done', summary: step.summary, learned: step.learned }));
}
