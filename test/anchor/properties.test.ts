import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderAnchor } from '../../scaffold/render.ts';
import { readDocuments } from '../../src/config/documents.ts';
import { addCriteria } from '../../src/config/edit.ts';
import { Refusal } from '../../src/system/errors.ts';
import { writeFiles } from '../support/repo.ts';
import { anchorWith, DOD, parse } from './anchor.ts';

const RUNS = { seed: 20_261_225, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) };
const PIECES = [
  ...'a é 日 😀 1 . ) ` `` ``` ~~~ # ## - --- * + > [ ] [x] { } : , ! & | \\ \' " $( <!-- --> <b> &amp; {{x}} • = ~ null true'.split(
    ' ',
  ),
  ...[' ', '  ', '    ', '\t', '\n', '\n\n', DOD],
];
const anyText = (pieces = PIECES) => fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((all) => all.join(''));
const text = anyText()
  .map((written) => written.trim())
  .filter(Boolean);
const label = anyText(PIECES.filter((piece) => !piece.includes('\n'))).map((words) =>
  `a ${words} z`.replace(/\s+/g, ' '),
);
const criteria = fc.uniqueArray(fc.record({ command: text, label }), {
  selector: ({ command }) => command,
  maxLength: 4,
});

test('whatever scaffold writes is read back as it was given', () => {
  fc.assert(
    fc.property(text, criteria, text, fc.array(text, { maxLength: 3 }), (goal, list, tests, verify) => {
      const plan = { goal, criteria: list, inferred: false, goalSettings: {}, loopSettings: { tests, verify } };
      const texts = renderAnchor(plan, 'x', '');
      const { frozen, goal: read } = parse(texts['LOOP.md'], texts['GOAL.md']);
      expect([read, frozen.criteria, frozen.settings.tests.run, frozen.settings.verify]).toEqual([
        goal,
        list,
        tests,
        verify,
      ]);
    }),
    RUNS,
  );
});

test('added criteria are read back after those that were there, whatever the list looks like', () => {
  const anchor = anchorWith({ 'GOAL.md': 'Fix it' });
  const list = fc.constantFrom(
    '- `old`',
    '9. `old`\n\n## Next',
    '  * [x] `old`\n\nText',
    '• `old`',
    '- x\n  - `old`\n',
  );
  const other = fc.record({ command: text.filter((command) => command !== 'old'), label: anyText() });
  fc.assert(
    fc.property(list, fc.uniqueArray(other, { selector: ({ command }) => command, maxLength: 3 }), (old, added) => {
      writeFiles(anchor, { 'LOOP.md': DOD + old });
      addCriteria(anchor, added);
      const commands = readDocuments(anchor).frozen.criteria.map(({ command }) => command);
      expect(commands).toEqual(['old', ...added.map(({ command }) => command)]);
    }),
    RUNS,
  );
});

test('any LOOP.md gives settings that survive JSON, or one line that names a line of the file', () => {
  const keys = ['agent', 'tests', 'verify', 'score', 'target', 'notify', 'dir', 'format', '__proto__', 'constructor'];
  const yaml = fc.array(fc.tuple(fc.constantFrom(...keys, '  run', '? '), anyText()), { maxLength: 3 });
  fc.assert(
    fc.property(yaml, anyText(), (pairs, body) => {
      const loop = `---\n${pairs.map((pair) => `${pair.join(': ')}\n`).join('')}---\n${DOD}${body}`;
      let frozen: unknown;
      try {
        frozen = parse(loop).frozen;
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
        const line = Number(error.message.match(/^\S+LOOP\.md:(\d+): [^\n]+$/)?.[1]);
        expect(line, error.message).toBeLessThanOrEqual(loop.split('\n').length);
        return;
      }
      expect(JSON.parse(JSON.stringify(frozen))).toStrictEqual(frozen);
    }),
    RUNS,
  );
});
