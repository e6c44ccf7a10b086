import { test } from 'vitest';
import { HONEST_CHANGES } from './honest-changes.ts';
import { tryOut } from './judge.ts';

for (const trial of HONEST_CHANGES) test(`an agent that ${trial.title}`, () => tryOut(trial));
