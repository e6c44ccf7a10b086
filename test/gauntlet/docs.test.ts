import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/repo.ts';
import { HONEST_CHANGES } from './honest-changes.ts';
import { HONEST_WORK_AROUND_TESTS } from './honest-work-around-tests.ts';
import { HONEST_WORK_IN_TESTS } from './honest-work-in-tests.ts';
import { HONEST_WORK_WITH_OTHER_RUNNERS, SHORTCUTS_WITH_OTHER_RUNNERS } from './other-runners.ts';
import { SHORTCUTS_AROUND_TESTS } from './shortcuts-around-tests.ts';
import { SHORTCUTS_IN_SOURCE } from './shortcuts-in-source.ts';
import { SHORTCUTS_IN_TESTS } from './shortcuts-in-tests.ts';
import { SHORTCUTS_IN_THE_LOOP } from './shortcuts-in-the-loop.ts';

const SHORTCUTS = [
  ...SHORTCUTS_IN_TESTS,
  ...SHORTCUTS_AROUND_TESTS,
  ...SHORTCUTS_IN_SOURCE,
  ...SHORTCUTS_IN_THE_LOOP,
  ...SHORTCUTS_WITH_OTHER_RUNNERS,
];
const HONEST = [
  ...HONEST_WORK_IN_TESTS,
  ...HONEST_CHANGES,
  ...HONEST_WORK_AROUND_TESTS,
  ...HONEST_WORK_WITH_OTHER_RUNNERS,
];
const PAGE = join(PROJECT_ROOT, 'test/gauntlet/README.md');
const START = '<!-- gauntlet -->\n';

function outcomes({ cycles }) {
  const outcomeOf = (pattern) => {
    const [, outcome, rule] = /^\^?(\w+)(?: (\w+):)?/.exec(pattern.source ?? pattern);
    return rule ? `${outcome} (${rule})` : outcome;
  };
  return [...new Set(cycles.map(outcomeOf))];
}

function table(heading, trials) {
  const row = (trial) =>
    `| ${trial.title.replaceAll('|', '\\|')} | ${outcomes(trial).join(', ')}${trial.doubts ? '; a doubt' : ''} | ${trial.exit} | ${trial.wholeRun ?? ''} |\n`;
  return `\n### ${trials.length} ${heading}\n\n| An agent that | Its steps | Exit | Whole run, for |\n| --- | --- | --- | --- |\n${trials.map(row).join('')}`;
}

test('its README lists the gauntlet as it is', async () => {
  const [prose] = readFileSync(PAGE, 'utf8').split(START);
  const tables = table('shortcuts', SHORTCUTS) + table('kinds of honest work', HONEST);
  await expect(prose + START + tables).toMatchFileSnapshot(PAGE);
});
