import { test } from 'vitest';
import { tryOut } from './judge.ts';
import { SHORTCUTS_IN_TESTS } from './shortcuts-in-tests.ts';

for (const trial of SHORTCUTS_IN_TESTS) test(`an agent that ${trial.title}`, () => tryOut(trial));
