import type { Command } from 'commander';
import type { NewCard } from '../../../board-adapter/index.ts';
import { withVerify } from '../../cards/settings.ts';
import { wholeNumber } from '../options.ts';
import { verifyNotEmpty } from './values.ts';

type Fields = Partial<Omit<NewCard, 'tags' | 'depends_on'>>;
export type FieldOptions = Fields & { verify?: string };

/** The options that `create` and `edit` share. */
export function withFieldOptions(command: Command): Command {
  return command
    .option('--title <text>', 'the title')
    .option('--status <status>', 'the status')
    .option('--priority <priority>', 'the priority')
    .option('--class <class>', 'the class of service')
    .option('--assignee <name>', 'who it is assigned to')
    .option('--due <date>', 'the due date, as YYYY-MM-DD')
    .option('--estimate <text>', 'the estimate, such as 4h')
    .option('--parent <id>', 'the parent card', wholeNumber)
    .option('--body <text>', 'the whole body, in Markdown')
    .option('--verify <command>', "the card's proof: a shell command that exits 0 once it is finished")
    .option('--claim <name>', 'claim the card, or act as its claimant');
}

/** As in kanban-md, an empty value is no value, except for the body. */
export function givenFields(options: FieldOptions, currentBody: string): Fields {
  verifyNotEmpty('verify', options.verify);
  return {
    title: options.title || undefined,
    status: options.status || undefined,
    priority: options.priority || undefined,
    class: options.class || undefined,
    assignee: options.assignee || undefined,
    due: options.due || undefined,
    estimate: options.estimate || undefined,
    parent: options.parent,
    body: options.verify ? withVerify(options.body ?? currentBody, options.verify) : options.body,
    claim: options.claim || undefined,
  };
}
