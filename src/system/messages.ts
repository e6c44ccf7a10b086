/*
 * What a person is told has two parts: what happened, and what to do. The second is a command in a terminal and a
 * button in the page, so it is kept as data, and each front end has its own words for it.
 */

/** `select` is what a command needs to find this loop. */
export type UserAction =
  | { name: 'retry' | 'start' | 'continue' | 'stop' | 'watch-or-stop' | 'pause' | 'suggest' | 'revise' | 'sync' }
  | { name: 'list-review' | 'list-cycles' | 'add-criterion' | 'other-agent' | 'other-limit' | 'other-name' | 'rewrite' }
  | { name: 'leave-changes' | 'include-changes' | 'use-checkout' | 'use-copy' }
  | { name: 'go-on' | 'see-proposal'; select: string }
  | { name: 'answer-proposal'; select: string; file: string }
  | { name: 'share-checkout'; project: string };

export interface Advice {
  problem: string;
  action: UserAction;
}

/** Plain text serves where the words are the same for every front end. */
export type Message = string | Advice;

/** One front end's words for each action. */
export type ActionWords = {
  [Name in UserAction['name']]: string | ((action: UserAction & { name: Name }) => string);
};

export function worded(message: Message, table: ActionWords): string {
  if (typeof message === 'string') return message;
  const words = table[message.action.name] as string | ((action: UserAction) => string);
  return `${message.problem} ${typeof words === 'string' ? words : words(message.action)}`.trim();
}

const IN_A_TERMINAL: ActionWords = {
  retry: 'Then run the same command again.',
  start: 'Start it with goal-loop run.',
  continue: 'Go on with goal-loop continue.',
  stop: 'To end the run: goal-loop stop',
  'watch-or-stop': 'Watch it with goal-loop log --follow, or end it with goal-loop stop.',
  pause: 'Run goal-loop pause, let the cycle finish, and try again.',
  suggest: 'To steer it, use goal-loop suggest.',
  revise: 'See it with goal-loop status, then run goal-loop revise.',
  sync: 'To work on top of them, stop the loop and run goal-loop sync.',
  'list-review': 'goal-loop review lists the cards that wait.',
  'list-cycles': 'goal-loop log lists the cycles, and their saved steps.',
  'add-criterion': 'Write one under "Definition of Done" in LOOP.md, or scaffold with --dod.',
  'other-agent': 'Or give any command with --agent-cmd.',
  'other-limit': 'In the place of --max-cost, use --max-cycles or --max-runtime.',
  'other-name': 'Choose another --project, or archive it with goal-loop finish.',
  rewrite: 'Choose another --project, or rewrite it with goal-loop scaffold --force.',
  'leave-changes': 'Or use goal-loop run --worktree (leaves them alone) or --include-dirty (commits them first).',
  'include-changes': 'Or run with --include-dirty.',
  'use-checkout': 'Or have the agent work in your checkout, with --no-worktree.',
  'use-copy': 'Or use --worktree.',
  'go-on': ({ select }) => `To go on: goal-loop run${select}`,
  'see-proposal': ({ select }) => `To see it and accept it: goal-loop run${select}`,
  'answer-proposal': ({ select, file }) =>
    `Accept them with goal-loop run${select} --yes. For another proposal, say what to change with goal-loop suggest${select} "…" and run again. Or write your own in ${file}.`,
  'share-checkout': ({ project }) => `Use run --worktree, or end it: goal-loop stop --project ${project}`,
};

export function inTerminal(message: Message): string {
  return worded(message, IN_A_TERMINAL);
}

/** A message in JSON: a terminal's words, and with an action also its parts. */
export interface Shown {
  message: string;
  advice?: Advice | undefined;
}

export function shown(message: Message): Shown {
  return { message: inTerminal(message), advice: typeof message === 'string' ? undefined : message };
}
