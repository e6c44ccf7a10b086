import { test } from 'vitest';
import { HONEST_WORK_AROUND_TESTS } from './honest-work-around-tests.ts';
import { tryOut } from './judge.ts';

for (const trial of HONEST_WORK_AROUND_TESTS) test(`an agent that ${trial.title}`, () => tryOut(trial));
