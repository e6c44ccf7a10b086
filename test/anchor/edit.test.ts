import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readDocuments } from '../../src/config/documents.ts';
import { addCriteria, setSettings } from '../../src/config/edit.ts';
import { anchorWith, DOD } from './anchor.ts';

function edited(loop, edit) {
  const anchor = anchorWith({ 'GOAL.md': 'Fix it', 'LOOP.md': loop });
  edit(anchor);
  return readFileSync(join(anchor, 'LOOP.md'), 'utf8');
}

const add =
  (...commands) =>
  (anchor) =>
    addCriteria(
      anchor,
      commands.map((command) => ({ command, label: '' })),
    );

test('added criteria replace the placeholder', () => {
  expect(edited(`${DOD}<!-- No criteria yet. -->\n\n## Next\n`, add('a'))).toBe(`${DOD}- \`a\`\n\n## Next\n`);
});

test('added criteria go on with the list, in its style and line endings, and make no doubles', () => {
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  expect(edited(crlf(`${DOD}1. \`a\`\n\nA remark.\n`), add('a', 'b', 'b'))).toBe(
    crlf(`${DOD}1. \`a\`\n2. \`b\`\n\nA remark.\n`),
  );
});

test('changed settings leave comments, other keys and the body as they were', () => {
  const loop = `---\n# mine\nbreaker: 2\ntests: true # why\nverify: [a, b]\ninterval: 1s # slow\n---\n${DOD}`;
  const text = edited(loop, (anchor) => setSettings(anchor, { interval: '5s', breaker: undefined, max_cycles: 3 }));
  expect(text).toBe(`---\n# mine\ntests: true # why\nverify: [a, b]\ninterval: 5s # slow\nmax_cycles: 3\n---\n${DOD}`);
});

test.each([DOD, `---\n# only a comment\n---\n${DOD}`])('a setting can be the first one in %j', (loop) => {
  const anchor = anchorWith({ 'GOAL.md': 'Fix it', 'LOOP.md': loop });
  setSettings(anchor, { max_cycles: 3 });
  expect(readDocuments(anchor).frozen.settings.maxCycles).toBe(3);
  expect(readFileSync(join(anchor, 'LOOP.md'), 'utf8').includes('# only')).toBe(loop.includes('# only'));
});

test('a bad value is refused and not written', () => {
  const refused = (anchor) => expect(() => setSettings(anchor, { interval: 'soon' })).toThrow(/interval cannot be/);
  expect(edited(DOD, refused)).toBe(DOD);
});
