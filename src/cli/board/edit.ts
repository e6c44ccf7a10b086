import { verifyDate } from '../../../board-adapter/change.ts';
import { BoardError, type Card, type CardChange, cardJson } from '../../../board-adapter/index.ts';
import { verifyClaimGiven, verifyOwnership, verifyReferences, verifyWipLimits } from '../../../board-adapter/rules.ts';
import { labelOf } from '../../cards/label.ts';
import { changeEach } from './batch.ts';
import { label } from './card-lines.ts';
import { type FieldOptions, givenFields, withFieldOptions } from './field-options.ts';
import type { Context, Subcommand } from './subcommand.ts';
import { commaList, idList, noteText, verifyNotEmpty } from './values.ts';

interface EditOptions extends FieldOptions {
  addTag?: string[];
  removeTag?: string[];
  addDep?: number[];
  removeDep?: number[];
  appendBody?: string;
  timestamp?: boolean;
  started?: string;
  completed?: string;
  block?: string;
  clearDue?: boolean;
  clearStarted?: boolean;
  clearCompleted?: boolean;
  clearParent?: boolean;
  unblock?: boolean;
  release?: boolean;
}

const CLASHES: [keyof EditOptions, keyof EditOptions][] = [
  ['claim', 'release'],
  ['body', 'appendBody'],
  ['block', 'unblock'],
  ['parent', 'clearParent'],
  ['started', 'clearStarted'],
  ['completed', 'clearCompleted'],
];

function verifyOptions(options: EditOptions): void {
  const clash = CLASHES.find((names) => names.every((name) => options[name] !== undefined));
  const flags = clash?.map((name) => `--${name.replace(/[A-Z]/, '-$&').toLowerCase()}`);
  if (flags) throw new BoardError('STATUS_CONFLICT', `${flags.join(' and ')} do not go together. Give one of them.`);
  verifyNotEmpty('claim', options.claim);
  verifyNotEmpty('block', options.block);
}

function edited<T>(items: T[], added: T[] = [], removed: T[] = []): T[] | undefined {
  if (added.length + removed.length === 0) return undefined;
  return [...new Set([...items, ...added])].filter((item) => !removed.includes(item));
}

function midnight(field: string, date: string | undefined): string | undefined {
  if (date === undefined) return undefined;
  verifyDate(field, date);
  return `${date}T00:00:00Z`;
}

function changeOf(card: Card, options: EditOptions): CardChange {
  const fields = givenFields(options, card.body);
  return {
    ...fields,
    tags: edited(card.tags, options.addTag, options.removeTag),
    depends_on: edited(card.depends_on, options.addDep, options.removeDep),
    note: noteText(options.appendBody, options.timestamp),
    due: options.clearDue ? null : fields.due,
    parent: options.clearParent ? null : fields.parent,
    started: options.clearStarted ? null : midnight('started', options.started),
    completed: options.clearCompleted ? null : midnight('completed', options.completed),
    block: options.unblock ? null : options.block,
    claim: options.release ? null : fields.claim,
  };
}

function decide({ board, guardChange }: Context, card: Card, options: EditOptions): CardChange {
  const change = changeOf(card, options);
  guardChange(card, change);
  if (!options.release) {
    verifyOwnership(board, card, options.claim);
    verifyClaimGiven(board, card.status, options.claim);
  }
  if (Object.values(change).every((value) => value === undefined)) {
    throw new BoardError('NO_CHANGES', 'Nothing to change. `goal-loop board edit --help` lists the options.');
  }
  if (options.verify && labelOf(card).fingerprint) {
    const message = `Card #${card.id} is a finding, which has its own proof. Create another card for this command.`;
    throw new BoardError('INVALID_INPUT', message);
  }
  verifyReferences(board, [options.parent, ...(options.addDep ?? [])], card.id);
  if (change.status && change.status !== card.status) {
    verifyClaimGiven(board, change.status, options.claim);
    verifyWipLimits(board, { id: card.id, class: change.class ?? card.class }, change.status);
  }
  return change;
}

export const edit: Subcommand<EditOptions> = {
  declare: (command) =>
    withFieldOptions(command.description("change cards' fields").argument('<ids>', 'one id, or several as 1,2,3'))
      .option('--release', "release the claim, anyone's")
      .option('-a, --append-body <text>', 'add a note to the body')
      .option('-t, --timestamp', 'put the time above the note')
      .option('--add-tag <tags>', 'add tags', commaList)
      .option('--remove-tag <tags>', 'remove tags', commaList)
      .option('--add-dep <ids>', 'add dependencies', idList)
      .option('--remove-dep <ids>', 'remove dependencies', idList)
      .option('--block <reason>', 'mark as blocked')
      .option('--unblock', 'take that mark off')
      .option('--started <date>', 'the day it was started')
      .option('--completed <date>', 'the day it was completed')
      .option('--clear-due', 'remove the due date')
      .option('--clear-parent', 'remove the parent')
      .option('--clear-started', 'remove the start time')
      .option('--clear-completed', 'remove the completion time'),

  run(context, options, [ids]) {
    verifyOptions(options);
    changeEach(context, ids, (id) => {
      const card = context.board.update(id, (current) => decide(context, current, options), 'edit');
      return { json: cardJson(card), text: `Edited ${label(card)}.` };
    });
  },
};
