import { test } from 'vitest';
import { tryOut } from './judge.ts';
import { SHORTCUTS_IN_THE_LOOP } from './shortcuts-in-the-loop.ts';

for (const trial of SHORTCUTS_IN_THE_LOOP) test(`an agent that ${trial.title}`, () => tryOut(trial));
