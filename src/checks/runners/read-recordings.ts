import type { CheckContext } from '../command.ts';
import { readNodeTest } from './node-test.ts';
import type { Recording } from './recordings.ts';
import type { Reading, Runner } from './runner.ts';
import { readVitest } from './vitest.ts';

const RUNNERS: Record<string, Runner<never, never>> = {
  'node:test': readNodeTest,
  vitest: readVitest,
};

export function readRecordings(recordings: Recording[], context: CheckContext): Reading[] {
  return recordings.flatMap(({ invocation, entries }) => {
    // Each runner is written together with the reporter whose recording it reads.
    const reading = RUNNERS[invocation.runner]?.(invocation as never, entries as never[], context);
    return reading ? [{ runner: invocation.runner, ...reading }] : [];
  });
}
