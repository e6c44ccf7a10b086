import { test } from 'vitest';
import { play } from './play.ts';
import { SHORTCUTS_AROUND_TESTS } from './shortcuts-around-tests.ts';

for (const trial of SHORTCUTS_AROUND_TESTS) test(`an agent that ${trial.title}`, () => play(trial));
