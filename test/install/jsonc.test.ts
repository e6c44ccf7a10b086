import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonFile } from '../../src/chat/install/jsonc.ts';

const settings = fc.dictionary(fc.stringMatching(/^[a-z]{1,5}$/), fc.jsonValue({ maxDepth: 2 }));

test('a key that is added changes no other, and removing it gives back every byte', () => {
  fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, 4, '\t'), fc.constantFrom('\n', '\r\n'), (value, indent, eol) => {
      const before = JSON.stringify(value, null, indent).replaceAll('\n', eol);
      const file = new JsonFile('settings.json', before);
      file.append([], 'goal-loop', { args: ['a'] });
      expect(JSON.parse(file.text)).toEqual({ ...JSON.parse(before), 'goal-loop': { args: ['a'] } });
      file.remove(['goal-loop']);
      expect(file.text).toBe(before);
    }),
  );
});
