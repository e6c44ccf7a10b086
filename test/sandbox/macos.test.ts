import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needsOf } from '../../src/agents/needs.ts';
import { blockedMessages } from '../../src/workspace/sandbox/blocked.ts';
import { allowsEveryLocalPort, reachedDirectly } from '../../src/workspace/sandbox/loopback.ts';
import { rulesOf } from '../../src/workspace/sandbox/rules.ts';
import { scratch, writeFiles } from '../support/repo.ts';

// What goal-loop asks of the sandbox on macOS. The sandbox itself is run only on Linux.

test.each([
  ['a check', undefined, {}, false],
  ['Codex', 'codex', {}, false],
  ['Claude Code', 'claude', {}, true],
  ['Claude Code with a token', 'claude', { CLAUDE_CODE_OAUTH_TOKEN: 'x' }, false],
])('the Keychain is open only to an agent that signs in there: %s', (_, name, more, isOpen) => {
  const env = { HOME: scratch(), ...more };
  const keychains = join(env.HOME, 'Library/Keychains');
  writeFiles(keychains, { 'login.keychain-db': '' });
  const { write, hidden } = rulesOf(
    { root: scratch(), guarded: [], opened: name ? [needsOf({ name }, env)] : [] },
    env,
  );
  expect([write.includes(keychains), hidden.includes(keychains)]).toEqual([isOpen, !isOpen]);
});

test.each([
  [[], false],
  [['localhost:5432', 'api.anthropic.com'], false],
  [['localhost'], true],
  [['127.0.0.1'], true],
])('local ports open only where all of them are listed: %j', (hosts, isOpen) => {
  expect([allowsEveryLocalPort(hosts), reachedDirectly(hosts, false).includes('localhost')]).toEqual([isOpen, isOpen]);
});

test.each([
  ['', 'Error: listen EPERM: operation not permitted 0.0.0.0:3000', 'add localhost to sandbox.network'],
  ['', 'Error: connect EPERM ::1:5432 - Local (:::0)', 'add localhost to sandbox.network'],
  ['python3(12) deny(1) network-bind local:*:8000', '', 'add localhost to sandbox.network'],
  ['node(12) deny(1) network-bind /tmp/a.pipe', 'listen EPERM: operation not permitted /tmp/a.pipe', 'sandbox.sockets'],
])('a blocked port is told from a blocked socket: %s%s', (notes, output, fix) => {
  expect(blockedMessages(notes, output, { hidden: [], readOnly: [] })).toEqual([expect.stringContaining(fix)]);
});
