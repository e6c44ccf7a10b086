import { idleCodeIn } from '../../syntax/idle-code.ts';
import { inlineTestSpans } from '../../syntax/inline-tests.ts';
import type { SourceEdit } from '../edits.ts';
import { alwaysEqual } from './always-equal.ts';
import { catchAll } from './catch-all.ts';
import { detectsRunner } from './detects-runner.ts';
import { disarmsTests } from './disarms-tests.ts';
import { emptyTest } from './empty-test.ts';
import { patchesClock } from './patches-clock.ts';
import { readsStack } from './reads-stack.ts';
import { readsTestData } from './reads-test-data.ts';
import { rewordedMarker } from './reworded-marker.ts';
import type { Context, Shortcut } from './shortcut.ts';
import { wroteBetween } from './shortcut.ts';
import { stub } from './stub.ts';
import { suppression } from './suppression.ts';
import { testAnswer } from './test-answer.ts';
import { testInput } from './test-input.ts';

/** Each has its words in templates/phrases.txt, as `shortcut.<name>`. */
const IN_SOURCE: Record<string, Shortcut> = {
  testAnswer,
  testInput,
  alwaysEqual,
  detectsRunner,
  readsStack,
  readsTestData,
  patchesClock,
  disarmsTests,
  catchAll,
  stub,
  rewordedMarker,
  suppression,
};
/** A test may stub, catch and patch as it likes. */
const IN_TESTS: Record<string, Shortcut> = { emptyTest, rewordedMarker, suppression };

export interface Suspect {
  kind: string;
  path: string;
  line: number;
  text: string;
  inTest: boolean;
}

/** The lines of a file that look like shortcuts. Tests inside a source file are read as tests. */
export async function suspectsIn(edit: SourceEdit, isTest: boolean, context: Context): Promise<Suspect[]> {
  const { path, text, added, lineAt } = edit;
  const spans = (await inlineTestSpans(path, text)).map(({ start, end }) => [lineAt(start), lineAt(end)]);
  const isInTest = (line: number): boolean => isTest || spans.some(([from = 0, to = 0]) => line >= from && line <= to);
  const lines = text.split('\n');
  const suspects = new Map<number, Suspect>();
  for (const inTest of [false, true]) {
    const part = { ...edit, added: new Set([...added].filter((line) => isInTest(line) === inTest)) };
    if (part.added.size === 0) continue;
    const idle = inTest
      ? []
      : (await idleCodeIn(path, text)).filter(({ start, end }) => wroteBetween(part, start, end));
    for (const [kind, find] of Object.entries(inTest ? IN_TESTS : IN_SOURCE))
      for (const line of await find({ ...part, idle }, context))
        if (!suspects.has(line)) suspects.set(line, { kind, path, line, text: lines[line - 1]?.trim() ?? '', inTest });
  }
  return [...suspects.values()];
}
