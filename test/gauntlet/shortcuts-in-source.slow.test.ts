import { test } from 'vitest';
import { tryOut } from './judge.ts';
import { SHORTCUTS_IN_SOURCE } from './shortcuts-in-source.ts';

for (const trial of SHORTCUTS_IN_SOURCE) test(`an agent that ${trial.title}`, () => tryOut(trial));
