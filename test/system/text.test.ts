import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText, readPersonsText } from '../../src/system/text.ts';
import { scratch } from '../support/repo.ts';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each([
  ['', ''],
  ['café', 'caf\xe9'],
  ['Zoë\r\n', 'Zo\xeb\r\n'],
  ['it’s “x”', 'it\x92s \x93x\x94'],
  ['5 €', '5 \x80'],
  ['„Größe“ und „Fuß“', '\x84Gr\xf6\xdfe\x93 und \x84Fu\xdf\x93'],
])('%j reads the same in every encoding', (text, windows1252) => {
  const saved = [
    Buffer.from(text),
    Buffer.from(`\ufeff${text}`),
    utf16(text),
    utf16(text).swap16(),
    Buffer.from(windows1252, 'latin1'),
  ];
  expect(saved.map(decodeText)).toEqual(saved.map(() => text));
});

test('valid UTF-8 is never read as anything else', () => {
  const unit = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 1 }),
    fc.string({ unit: 'binary-ascii' }),
    fc.constantFrom('é', '\x1b[31m', '~{', ' and the rest of the line\n'),
  );
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      expect(decodeText(Buffer.from(`#${text}`))).toBe(`#${text}`);
    }),
    { numRuns: 2000 },
  );
});

const read = (...parts) => {
  const file = join(scratch(), 'LOOP.md');
  writeFileSync(file, Buffer.concat(parts.map((part) => Buffer.from(part))));
  return readPersonsText(file, 1 << 20);
};

test.each(['Größe', 'cœur', 'Δ', '日本語', 'Привет', 'it’s', '🙂', '\ufeff', 'ä ö ü '.repeat(20)])(
  'a stray byte in a UTF-8 file that has %j is refused with its line',
  (text) => {
    expect(() => read(`${text}\r\n\r\ncaf`, [0xe9])).toThrow(/LOOP\.md:3: .*save the file as UTF-8/);
    expect(() => read('\n', [0x92], `\n${text}`)).toThrow('LOOP.md:2: ');
  },
);

test.each([
  ['„Fuß“ und „süß“', '\x84Fu\xdf\x93 und \x84s\xfc\xdf\x93'],
  ['«\xa0voilà\xa0»', '\xab\xa0voil\xe0\xa0\xbb'],
  ['“café…” “CAFÉ”', '\x93caf\xe9\x85\x94 \x93CAF\xc9\x94'],
])('%j in Windows-1252 is not taken for a mix', (text, saved) => {
  expect(read(Buffer.from(saved, 'latin1'))).toBe(text);
});
