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
import { stub } from './stub.ts';
import { suppression } from './suppression.ts';
import { testAnswer } from './test-answer.ts';

/** Each has its words in templates/phrases.txt, as `shortcut.<name>`. */
const IN_SOURCE: Record<string, Shortcut> = {
  testAnswer,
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
export function suspectsIn(edit: SourceEdit, isTest: boolean, context: Context): Suspect[] {
  const { path, text, added } = edit;
  const spans = inlineTestSpans(path, text).map(({ start, end }) => [edit.lineAt(start), edit.lineAt(end)]);
  const isInTest = (line: number): boolean => isTest || spans.some(([from = 0, to = 0]) => line >= from && line <= to);
  const lines = text.split('\n');
  return [false, true].flatMap((inTest) => {
    const part = { ...edit, added: new Set([...added].filter((line) => isInTest(line) === inTest)) };
    return Object.entries(part.added.size === 0 ? {} : inTest ? IN_TESTS : IN_SOURCE).flatMap(([kind, find]) =>
      [...new Set(find(part, context))].map((line) => ({
        kind,
        path,
        line,
        text: lines[line - 1]?.trim() ?? '',
        inTest,
      })),
    );
  });
}
