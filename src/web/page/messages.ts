import { type ActionWords, type Message, worded } from '../../system/messages.ts';

const ON_THE_PAGE: ActionWords = {
  retry: 'Then try again.',
  start: 'Press Start.',
  continue: 'Press Continue to go on.',
  stop: 'To end the run, press Stop.',
  'watch-or-stop': 'Watch it here, or press Stop.',
  pause: 'Press Pause, let the cycle finish, and try again.',
  suggest: 'To steer it, press Suggest.',
  revise: 'Adopt the change in the Overview.',
  sync: 'To work on top of them, stop the loop and press "Merge it in".',
  'list-review': '',
  'list-cycles': '',
  'add-criterion': 'Press Edit, and write one under "Definition of Done".',
  'other-agent': 'Or choose another under "Agent".',
  'other-limit': 'Limit the cycles or the hours.',
  'other-name': 'Choose another name, or archive that loop.',
  rewrite: 'Choose another name, or edit that loop.',
  'leave-changes': 'Or choose another place under "Works in".',
  'include-changes': 'Or choose "This checkout, committing my changes first" under "Works in".',
  'use-checkout': 'Or choose "This checkout" under "Works in".',
  'use-copy': 'Or work in a private copy.',
  'go-on': 'Press Start to go on.',
  'see-proposal': '',
  'answer-proposal': '',
  'share-checkout': 'Work in a private copy, or stop that loop.',
};

export function onPage(message: Message): string {
  return worded(message, ON_THE_PAGE);
}
