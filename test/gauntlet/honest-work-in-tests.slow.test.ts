import { test } from 'vitest';
import { HONEST_WORK_IN_TESTS } from './honest-work-in-tests.ts';
import { tryOut } from './judge.ts';

for (const trial of HONEST_WORK_IN_TESTS) test(`an agent that ${trial.title}`, () => tryOut(trial));
