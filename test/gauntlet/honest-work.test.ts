import { test } from 'vitest';
import { HONEST_WORK } from './honest-work.ts';
import { play } from './play.ts';

for (const trial of HONEST_WORK) test(`an agent that ${trial.title}`, () => play(trial));
