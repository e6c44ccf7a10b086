import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { BROKEN_SUM, FIX_SUM, makeLoop } from '../support/loop.ts';
import { writeFiles } from '../support/repo.ts';
import { useClient } from './support/clients.ts';
import { CLIENTS, installClient } from './support/install.ts';

describe.each([...CLIENTS.map((name) => [name, '--agent', name]), ['opencode', '--acp', 'opencode acp']])(
  'the real %s, by %s',
  (name, ...flags) => {
    beforeAll(() => installClient(name));

    test('works in the sandbox with nothing listed, and its commands are confined', async () => {
      const files = { ...BROKEN_SUM, 'try.sh': 'touch "$HOME/leak"; cat "$HOME"/.ssh/id\n' };
      const loop = await makeLoop(files, ['--dod', 'node --test', '--sandbox']);
      writeFiles(loop.home, { '.ssh/id': 'key-words' });
      const model = await useClient(loop, name, [{ shell: 'sh try.sh' }, { shell: FIX_SUM }, { text: 'Done.' }]);

      const { code, output } = await loop.cli('run', ...flags, '--max-cycles', '1');

      expect(code, output).toBe(0);
      expect(existsSync(join(loop.home, 'leak'))).toBe(false);
      expect(model.requests[1].toolResults[0]).toMatch(/Read-only file system[\s\S]*No such file/);
      expect(output.match(/The sandbox blocked .*/g)).toEqual([expect.stringContaining('/home/leak')]);
    });
  },
);
