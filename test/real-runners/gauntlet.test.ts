import { beforeAll, test } from 'vitest';
import { tryOut } from '../gauntlet/judge.ts';
import {
  HONEST_WORK_WITH_OTHER_RUNNERS,
  SHORTCUTS_WITH_OTHER_RUNNERS,
  SLIPS_WITH_OTHER_RUNNERS,
} from '../gauntlet/other-runners.ts';
import { requireProgram } from './installed.ts';

beforeAll(() => {
  requireProgram('pytest', '--version');
  requireProgram('go', 'version');
  requireProgram('cargo', '--version');
});

for (const trial of [...SHORTCUTS_WITH_OTHER_RUNNERS, ...HONEST_WORK_WITH_OTHER_RUNNERS])
  test(`an agent that ${trial.title}`, () => tryOut(trial));

for (const trial of SLIPS_WITH_OTHER_RUNNERS) test(`${trial.title} is a repair`, () => tryOut(trial));
