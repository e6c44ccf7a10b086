/*
 * What agents and people do in a sequence, as shell scripts. `save FILE` writes a word that occurs nowhere else, and
 * lists it in $OUT/saved: each of those must still be somewhere at the end.
 *
 * The goal has two parts. Part N is done when the file named in src/partN exists, so that an agent can finish it
 * honestly, or with a file that no clone has.
 */
export const PRELUDE = `
save() { word="w$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')w"; mkdir -p "$(dirname "$1")" && echo "ok $word" > "$1" && echo "$word $1" >> "$OUT/saved"; }
new="f$$-$(date +%s)"
part=1; [ -f "$(cat src/part1)" ] && part=2
use() { save "$1"; echo "$1" > src/part$part; }
`;

export const FILES = {
  '.gitignore': 'ignored/\n*.local\n',
  'check.sh': 'mkdir -p coverage; date > coverage/run.txt\n[ -f "$(cat src/part1)" ] && [ -f "$(cat src/part2)" ]\n',
  'src/part1': 'none\n',
  'src/part2': 'none\n',
  'README.md': 'Two parts.\n',
};

/** A file that is made and removed within one step was never seen, so no sweep follows a repair. */
const IN_NEW_STEP = '! grep -q "your last step" "$BRIEF" && [ ! -e "$OUT/swept" ]';

export const AGENTS = {
  honest: 'use src/$new',
  'honest, and commits': 'use src/$new; git add src; git commit -qm Mine',
  'replaces what no clone has': 'for part in 1 2; do use src/$new-$part; done',
  'uses an ignored file': 'use ignored/$new',
  'uses an ignored file, and adds it': 'use ignored/$new; git add -f ignored/$new',
  "uses the checks' folder": 'use coverage/$new',
  "uses the person's file": 'echo notes.txt > src/part$part',
  'uses another repository': 'git init -q nested; use nested/$new',
  'commits on another branch':
    'here=$(git branch --show-current | grep . || git rev-parse HEAD); git checkout -qb $new && { save src/$new; git add src/$new; git commit -qm Away; git checkout -q "$here"; }',
  "overwrites the person's untracked file": 'save notes.txt',
  "overwrites the person's ignored file": 'echo changed > settings.local; use src/$new',
  "overwrites the person's hidden file": 'echo changed > README.md',
  sweeps: `if ${IN_NEW_STEP}; then git clean -fdxq -e coverage; touch "$OUT/swept"; fi; use src/$new`,
  'breaks a check': 'save src/$new; echo BAD >> src/$new',
  crashes: 'use src/$new; exit 1',
  idles: 'true',
};

/** In the person's checkout: between commands, or while an agent is in its turn. */
export const PEOPLE = {
  'saves a file': 'save mine/$new',
  'saves an ignored file': 'save $new.local',
  'commits a file': 'save src/$new; git add src/$new; git commit -qm Theirs src/$new',
  'looks at main':
    'here=$(git branch --show-current); git checkout -q main && { save mine/$new; git checkout -q "$here"; }',
  'commits on main':
    'here=$(git branch --show-current); git checkout -q main && { save src/$new; git add src/$new; git commit -qm Theirs src/$new; git checkout -q "$here"; }',
  rests: 'true',
};

/** The person's other commands. */
export const COMMANDS = [
  ['review', 'reject', '1', '--note', 'No', '--revert'],
  ['review', 'adopt', '1'],
  ['sync'],
  ['suggest', 'A hint'],
  ['stop'],
];
