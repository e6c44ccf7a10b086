import { cpus } from 'node:os';

const BENCHES = [
  'start-up',
  'cycles',
  'calls',
  'long-run',
  'review',
  'memory',
  'board-list',
  'markers',
  'test-results',
  'affected',
  'workspace',
  'workers',
  'distributed',
  'kills',
  'large-trees',
  'promises',
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : BENCHES;
const unknown = chosen.find((name) => !BENCHES.includes(name));
if (unknown) {
  console.error(`There is no benchmark ${unknown}. Choose from: ${BENCHES.join(', ')}.`);
  process.exit(2);
}

const figure = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}\n`);
console.log('| What | Measured | Floor | Ratio | Target | |\n|---|---|---|---|---|---|');
for (const name of chosen) {
  const { default: measure } = await import(`./${name}.mjs`);
  for (const { what, measured, floor, unit, target } of await measure()) {
    const holds = measured / floor <= target;
    const cells = [
      what,
      `${figure(measured)} ${unit}`,
      ...(target === 0 ? ['', ''] : [`${figure(floor)} ${unit}`, (measured / floor).toFixed(2)]),
      `≤ ${figure(target)}`,
      holds ? 'holds' : 'MISSED',
    ];
    console.log(`| ${cells.join(' | ')} |`);
    if (!holds) process.exitCode = 1;
  }
}
