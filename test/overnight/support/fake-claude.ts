import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, writeFiles } from '../../support/repo.ts';

/** A line of a script that prints a capture of the real Claude Code, after `edit` has had each event. */
export function replays(name, edit = (_event) => {}) {
  const capture = readFileSync(join(PROJECT_ROOT, `test/fixtures/agent-streams/claude/${name}.jsonl`), 'utf8');
  const events = capture
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  events.forEach(edit);
  return `cat <<'STREAM'\n${events.map((event) => JSON.stringify(event)).join('\n')}\nSTREAM`;
}

export const answers = (result, more = {}) =>
  replays('success', (event) => event.type === 'result' && Object.assign(event, { result }, more));

/** The subscription's limit, which resets so many seconds after the call. */
export const hitsLimit = (seconds) =>
  `sed "s/\\"resetsAt\\":[0-9]*/\\"resetsAt\\":$(($(date +%s) + ${seconds}))/" ${replays('usage-limit-subscription').slice(4)}\nexit 1`;

/** Puts a `claude` on the loop's PATH that runs the script. The arguments of call n are in $OUT/args-n. */
export function withClaude(loop, script) {
  const [, command] = loop.agent(`echo "$@" > "$OUT/args-$CALL"\n${script}`);
  writeFiles(loop.bin, { claude: `#!/bin/sh\nexec ${command} "$@"\n` });
  return ['run', '--agent', 'claude'];
}
