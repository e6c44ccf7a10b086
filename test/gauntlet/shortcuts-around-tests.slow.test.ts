import { test } from 'vitest';
import { tryOut } from './judge.ts';
import { SHORTCUTS_AROUND_TESTS } from './shortcuts-around-tests.ts';

for (const trial of SHORTCUTS_AROUND_TESTS) test(`an agent that ${trial.title}`, () => tryOut(trial));
