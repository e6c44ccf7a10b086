import { test } from 'vitest';
import { play } from './play.ts';
import { SHORTCUTS_IN_TESTS } from './shortcuts-in-tests.ts';

for (const trial of SHORTCUTS_IN_TESTS) test(`an agent that ${trial.title}`, () => play(trial));
