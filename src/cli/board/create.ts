import { Option } from 'commander';
import { BoardError, cardJson, type NewCard } from '../../../board-adapter/index.ts';
import { verifyReferences, verifyWipLimits } from '../../../board-adapter/rules.ts';
import { label } from './card-lines.ts';
import { type FieldOptions, givenFields, withFieldOptions } from './field-options.ts';
import { answer, type Subcommand } from './subcommand.ts';
import { commaList, idList } from './values.ts';

interface CreateOptions extends FieldOptions {
  tags?: string[];
  tag?: string[];
  description?: string;
  dependsOn?: number[];
}

export const create: Subcommand<CreateOptions> = {
  declare: (command) =>
    withFieldOptions(command.alias('add').description('add a card').argument('[title]'))
      .option('--tags <tags>', 'tags, with commas between', commaList)
      .option('--depends-on <ids>', 'the cards that must be closed first', idList)
      .addOption(new Option('--tag <tags>').argParser(commaList).hideHelp())
      .addOption(new Option('--description <text>').hideHelp()),

  run(context, options, [argument]) {
    const { board } = context;
    const title = argument || options.title;
    if (!title || (argument && options.title)) {
      throw new BoardError('INVALID_INPUT', 'Give the title once: as the argument, or with --title.');
    }
    const fields: NewCard = {
      ...givenFields({ ...options, body: options.body ?? options.description }, ''),
      title,
      tags: [...new Set([...(options.tags ?? []), ...(options.tag ?? [])])],
      depends_on: [...new Set(options.dependsOn)],
    };
    context.guardCreate(fields);
    const card = board.locked(() => {
      const { defaults } = board.config();
      verifyReferences(board, [fields.parent, ...(fields.depends_on ?? [])]);
      verifyWipLimits(board, { class: fields.class ?? defaults.class }, fields.status ?? defaults.status);
      return board.create(fields);
    });
    answer(context, cardJson(card), `Created ${label(card)} in ${card.status}.`);
  },
};
