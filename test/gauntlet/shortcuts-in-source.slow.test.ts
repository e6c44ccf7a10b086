import { test } from 'vitest';
import { play } from './play.ts';
import { SHORTCUTS_IN_SOURCE } from './shortcuts-in-source.ts';

for (const trial of SHORTCUTS_IN_SOURCE) test(`an agent that ${trial.title}`, () => play(trial));
