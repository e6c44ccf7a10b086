import { test } from 'vitest';
import { HONEST_CHANGES } from './honest-changes.ts';
import { play } from './play.ts';

for (const trial of HONEST_CHANGES) test(`an agent that ${trial.title}`, () => play(trial));
