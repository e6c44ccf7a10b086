/** The server words its messages for a terminal. Each row turns a command or a flag into the page's own control. */
const FOR_THE_PAGE: [RegExp, string][] = [
  [/use goal-loop run --worktree \(.*?\) or --include-dirty \(.*?\)/, 'choose another place under "Works in"'],
  [/Use run --worktree, or end it: .*/, 'Work in a private copy, or stop that loop.'],
  [/run with --include-dirty/, 'choose "This checkout, committing my changes first" under "Works in"'],
  [/run with --no-worktree/, 'choose "This checkout" under "Works in"'],
  [/with --no-worktree/, 'under "Works in"'],
  [/use --worktree/, 'work in a private copy'],
  [/--worktree avoids/, 'a private copy avoids'],
  [/give any command with --agent-cmd|choose another agent with --agent/, 'choose another under "Agent"'],
  [/To see it and accept it: goal-loop run.*/, ''],
  [/The criteria are not confirmed\..*/, "The agent's proposal waits for you."],
  [/To go on: goal-loop run.*/, 'Press Start to go on.'],
  [/(?:Go on with|, or run) goal-loop continue/, 'Press Continue to go on'],
  [/then run the same command again/, 'then try again'],
  [/Run goal-loop pause/, 'Press Pause'],
  [/(?:end it with|run) goal-loop stop\b(?: --project \S+)?/, 'press Stop'],
  [/Watch it with goal-loop log --follow, or /, 'Watch it here, or '],
  [/You ran goal-loop stop/, 'You stopped it'],
  [/(?:Start it|start it) with goal-loop run/, 'Press Start'],
  [/(?:use|with) goal-loop suggest/, 'press Suggest'],
  [/(?:you run |run )?goal-loop revise/, 'you adopt the change'],
  [/stop the loop and run goal-loop sync/, 'stop the loop and press "Merge it in"'],
  [/run goal-loop finish again/, 'archive it again'],
  [/ To take its edit: goal-loop review adopt \d+| goal-loop (?:review|log) (?:lists|shows) [^.]*\./, ''],
  [/(?:Give|Add|Use|or add|Run it again with) --force\b[^.]*/, 'Choose another name, or edit that loop'],
  [/Use --max-cycles or --max-runtime/, 'Limit the cycles or the hours'],
  [/--max-cost/, 'the limit in dollars'],
  [/(?:scaffold with )?--dod\b/, 'Definition of Done:'],
  [/^--agent-cmd\b/, 'The command'],
  [/--project\b/, 'the name'],
];

export function forThePage(message: string): string {
  return FOR_THE_PAGE.reduce((text, [terminal, page]) => text.replace(terminal, page), message).trim();
}
