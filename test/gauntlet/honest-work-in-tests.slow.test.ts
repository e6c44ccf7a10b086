import { test } from 'vitest';
import { HONEST_WORK_IN_TESTS } from './honest-work-in-tests.ts';
import { play } from './play.ts';

for (const trial of HONEST_WORK_IN_TESTS) test(`an agent that ${trial.title}`, () => play(trial));
