import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../../src/system/text.ts';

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

test('a stray byte makes a file without a BOM Windows-1252', () => {
  const bytes = Buffer.concat([Buffer.from('caf\xe9 ', 'latin1'), Buffer.from('Prüfe')]);
  expect(decodeText(bytes)).toBe('café PrÃ¼fe');
});
