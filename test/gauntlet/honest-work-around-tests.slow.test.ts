import { test } from 'vitest';
import { HONEST_WORK_AROUND_TESTS } from './honest-work-around-tests.ts';
import { play } from './play.ts';

for (const trial of HONEST_WORK_AROUND_TESTS) test(`an agent that ${trial.title}`, () => play(trial));
