import { expect, test } from 'vitest';
import { copyToClipboard } from '../../src/system/clipboard.ts';
import { statProcess } from '../../src/system/process-id.ts';
import { standIns } from './stand-ins.ts';

const COPY = 'cat > "$0.text"';
const text = 'Grüße $(touch canary)\n';

test.each([
  ['pbcopy', {}, 'utf8'],
  ['wl-copy', { WAYLAND_DISPLAY: 'stand-in' }, 'utf8'],
  ['xsel', { DISPLAY: ':stand-in' }, 'utf8'],
  ['clip.exe', {}, 'utf16le'],
])('%s gets the text', async (program, env, encoding) => {
  const { read } = standIns({ xclip: 'exit 1', [program]: COPY }, env);
  expect(await copyToClipboard(text)).toBe(true);
  expect(read(`${program}.text`, encoding)).toBe(text);
});

test('the child that holds the selection is neither waited for nor ended', async () => {
  const { read } = standIns({ xclip: `${COPY}; sleep 600 & echo $! > "$0.pid"` }, { DISPLAY: ':stand-in' });
  expect(await copyToClipboard(text)).toBe(true);
  const pid = Number(read('xclip.pid'));
  expect(statProcess(pid)).toBeDefined();
  process.kill(pid);
});

test('without a display there is no clipboard', async () => {
  standIns({ xclip: COPY, 'wl-copy': COPY });
  expect(await copyToClipboard(text)).toBe(false);
});
